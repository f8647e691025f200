import type { RunState } from '../engine/record.ts';
import type { Ending, Recorded } from '../engine/replay.ts';
import type { StepRequest } from '../engine/flow.ts';

// What passes between commands, workflows and workers. All but `Held` values stay in Temporal's history, so they
// hold names and figures, and never what a person or an agent wrote.

/** A person's message to a run. Their text is not in it, but in an upload on the git remote. */
export interface RunMessage {
  id: string;
  /** Whether there is an upload. Running workflows hold it under this name. */
  hasParcel: boolean;
  /** By gate key, who answered how. */
  answers: Record<string, string>;
  /** Whether a worker should take the run up if it is not running. */
  wakes: boolean;
  unattended?: boolean;
  /** The batch that the run belongs to from now on. */
  pool?: string;
}

export interface RunStart {
  run: string;
  /** The worker that has the run's worktree. */
  home?: string;
  /** How long a worker may be silent before its runs go to others. */
  patienceMs: number;
  /** The messages that no worker has handled yet. Running workflows hold them under this name. */
  letters?: RunMessage[];
  answers?: RunMessage['answers'];
  /** Whether the run should go on even without a new message. */
  moving?: boolean;
}

export interface RunActivities {
  /** Keeps the run on this worker until it has gone as far as it can. */
  hold: (run: string) => Promise<{ state: RunState; taken: string[] }>;
  deliver: (run: string, message: RunMessage) => Promise<void>;
}

export type SharedLimits = Record<string, number>;

export interface BatchState {
  capUsd?: number;
  runs: Record<string, { spentUsd: number; done: boolean }>;
  /** By provider, when its limit resets, in milliseconds since 1970. */
  limits: SharedLimits;
}

export interface BatchReply {
  capUsd?: number;
  othersUsd: number;
  limits: SharedLimits;
}

/** A value that never leaves its worker: the history gets its digest. `held` names the playback, and comes first. */
export type Held<T> = { held: string } & T;

export type FlowStart = Held<{ run: string; flow: string; input: unknown; results: Recorded[] }>;
export type StepCall = Held<{ request: StepRequest; meaning: string; from: number }>;

export type FlowEnding =
  | Exclude<Ending, { type: 'fault' }>
  | { type: 'fault'; message: string; hint?: string; exitCode?: number }
  | { type: 'halted' };

export interface FlowActivities {
  /** Runs a step, and gives the run's results from index `from` on. */
  step: (call: StepCall) => Promise<Held<{ results: Recorded[] }>>;
}

export type FlowSinks = {
  /** With `seen` results handed back, the flow has begun `begun` steps, and asks for nothing more. */
  playback: { settled(playback: string, seen: number, begun: number): void };
};

/** For activities that time out only by a missed heartbeat. */
export const NO_TIME_LIMIT_MS = 365 * 24 * 3_600_000;

export const workerQueue = (fleetQueue: string, worker: string): string => `${fleetQueue}/${worker}`;
export const runWorkflowId = (fleetQueue: string, run: string): string => `${fleetQueue}/run/${run}`;
export const batchWorkflowId = (fleetQueue: string, pool: string): string => `${fleetQueue}/batch/${pool}`;
export const flowWorkflowId = (fleetQueue: string, run: string, worker: string): string =>
  `${runWorkflowId(fleetQueue, run)}/${worker}`;
