export interface ScriptedRequest {
  /** From the latest line `Role: <name>` in a brief or the system prompt. */
  role: string;
  /** From the latest brief's line `Task: <name>`. */
  task: string;
  /** Every brief of the conversation so far, oldest first. */
  brief: string;
  /** The latest brief alone. */
  message: string;
  /** Replies since the latest brief. */
  turn: number;
  /** Earlier calls for the same role and task. A request that got an error or no answer opens one too. */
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

export interface Entry {
  from: 'model' | 'user' | 'tool';
  text: string;
}

/** Finds the briefs and the turn among a conversation's messages, which hold one entry for each reply of the model. */
export function progressIn(entries: Entry[]): Pick<Conversation, 'brief' | 'message' | 'turn'> {
  const briefs = entries.filter(({ from, text }) => from === 'user' && /^Task: /m.test(text));
  const latest = briefs.at(-1) ?? entries[0];
  return {
    brief: briefs.map(({ text }) => text).join('\n\n') || (latest?.text ?? ''),
    message: latest?.text ?? '',
    turn: entries.slice(latest ? entries.indexOf(latest) : 0).filter(({ from }) => from === 'model').length,
  };
}

/** One provider's way to put requests and replies on the wire. */
export interface WireFormat<Body = never> {
  serves(path: string): boolean;
  read(body: Body, path: string): Conversation;
  /** The events of a streamed answer. */
  events(answer: Answer, usage: Tokens, request: ScriptedRequest): object[];
}
