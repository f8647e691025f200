export interface ScriptedRequest {
  /** From the system prompt's line `Role: <name>`. */
  role: string;
  /** From the brief's first line, `Task: <name>`. */
  task: string;
  brief: string;
  /** Replies so far in this conversation. */
  turn: number;
  /** Earlier conversations for the same role and task. A request that got an error or no answer opens one too. */
  call: number;
  system: string;
  model: string;
  effort?: string;
  /** The tools on offer: the host's own as it names them, and ours by their plain names. */
  tools: string[];
  /** What the tools of the last turn gave. */
  toolResults: string[];
  /** All the text in the conversation. */
  text: string;
  bytes: number;
  body: unknown;
}

/** `read` {path}, `write` {path, content} and `edit` {path, from, to} work on every host, as do our own tools. */
export interface ToolUse {
  name: string;
  input: Record<string, unknown>;
}

export interface Tokens {
  input: number;
  output: number;
  cacheWrite: number;
  cacheRead: number;
}

export interface Answer {
  text?: string;
  tools?: ToolUse[];
  result?: unknown;
  /** By default, a token for every four bytes. */
  usage?: Partial<Tokens>;
  /** In place of the usual one, such as `max_tokens`. Only in the Messages API. */
  stopReason?: string;
  delayMs?: number;
}

export interface Refusal {
  status: number;
  /** In seconds. */
  retryAfter?: number;
  message?: string;
}

export type Reply = Answer | Refusal | { hang: true };

export type Script = (request: ScriptedRequest) => Reply | Promise<Reply>;

export type Conversation = Omit<ScriptedRequest, 'role' | 'task' | 'call' | 'bytes' | 'body'>;

/** One provider's way to put requests and replies on the wire. */
export interface WireFormat<Body = never> {
  serves(path: string): boolean;
  read(body: Body, path: string): Conversation;
  /** The events of a streamed answer. */
  events(answer: Answer, usage: Tokens, request: ScriptedRequest): object[];
}
