import type * as z from 'zod';

export interface Route {
  provider: string;
  model: string;
  effort: string;
  /** Where the model was set, for people: a file and line, a flag, or "default". */
  source: string;
  effortSource?: string;
  /** The role that it was resolved for. */
  role?: string;
  /** On Grok: the `grok-sandbox` that the role's adapter file declares. */
  sandbox?: string;
}

/** What one reply used. */
export interface Usage {
  model: string;
  input: number;
  output: number;
  cacheWrite: number;
  cacheRead: number;
  /** Absent where the host reports no cost. */
  costUsd?: number;
}

export interface Activity {
  /** `notes` is a word from Kairos about the call, and the others are the agent's own doing. */
  kind: 'says' | 'reads' | 'edits' | 'runs' | 'notes';
  text: string;
}

/** One of the engine's own tools, such as `run`. The host validates the input before it calls. */
export interface AgentTool {
  name: string;
  description: string;
  input: z.ZodObject;
  /** Calls `onFailure` where its answer tells of something that went wrong, such as a command that failed. */
  call(input: Record<string, unknown>, onFailure?: () => void): Promise<string>;
}

export interface Attachment {
  name: string;
  /** `image/png`, `application/pdf`, and the like. */
  mediaType: string;
  path: string;
}

export interface Conversation {
  /** A private folder in which the host keeps what it needs to continue the conversation in a later call. */
  folder: string;
  /** Absent for a new conversation. Otherwise a host that still has it uses these in place of the call's own. */
  next?: Pick<AgentCall, 'system' | 'brief' | 'attachments'>;
  /** The host calls this before its first request, to say whether it continues or starts from the full brief. */
  onStart(continues: boolean): void;
}

export interface AgentCall {
  role: string;
  route: Route;
  /** Stable text first: what all roles share, then this role's contract, whose first line is `Role: <name>`. */
  system: [shared: string, contract: string];
  /** After any shared text, its first line is `Task: <name>`. */
  brief: string;
  /** How much of the brief's start other calls have too, so that it is worth caching. The contract then follows it. */
  sharedLength?: number;
  /** The files whose text the agent has had, and may edit without reading. */
  handedOver?: string[];
  conversation?: Conversation;
  attachments: Attachment[];
  cwd: string;
  /** Paths are relative to `cwd`. The host refuses whatever resolves outside it, links included. */
  mayRead(path: string): boolean;
  /** Absent for a role that only reads, which then gets no editing tools. */
  mayWrite?: (path: string) => boolean;
  tools: AgentTool[];
  result: z.ZodType;
  /** The schema that the model sees for its result, where that is not the one of `result`. */
  resultToolSchema?: Record<string, unknown>;
  signal: AbortSignal;
  onUsage(usage: Usage): void;
  onActivity(activity: Activity): void;
  /** Whether the cap allows another request. `unreportedUsd` estimates what was used and is not reported yet. */
  withinBudget(unreportedUsd: number): boolean;
  /** What a person has told the agent since this was last asked. Asked at least after each tool call. */
  takeCorrections(): string[];
}

export type AgentOutcome =
  /** Not yet validated: the engine does that for every host. */
  | { status: 'result'; value: unknown }
  | { status: 'no-result'; reason: string }
  /** A rate or usage limit, an overloaded service or expired credentials: the run waits, and no retry is spent. */
  | { status: 'limited'; reason: string; retryAfterMs?: number }
  /** The provider's safeguards stopped the model. */
  | { status: 'refused'; reason: string }
  /** The host could not load the conversation, and has dropped it. */
  | { status: 'lost' }
  | { status: 'capped' }
  | { status: 'out-of-turns' };

/** A fault that waiting can't mend, such as a wrong key, is thrown as a `KairosError`. An abort rejects. */
export interface Host {
  call(call: AgentCall): Promise<AgentOutcome>;
}
