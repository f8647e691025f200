import type { Section } from '../../contracts/brief.ts';
import type { Blocked, Task } from '../../contracts/results.ts';
import type { WritablePaths } from '../../lib/writable-paths.ts';
import type { FileChange, LeftOut, Snapshot } from '../../workspace/types.ts';

export interface AgentInput<T extends Task = Task> {
  role: string;
  task: T;
  /** The code that it starts from. */
  commit: string;
  brief: Section[];
  /** Absent for a call that only reads, even by a role that could write. */
  paths?: WritablePaths;
  /** The packages that a person has approved for it to add. */
  packages?: string[];
  /** Writers that work at the same time each name a worktree of their own. */
  worktree?: string;
  /** For a port: the commit that holds the old program, and the command that builds it. */
  oldProgram?: { commit: string; build?: string };
  /** In place of the role's own model. */
  model?: string;
  tier?: 'fast' | 'final';
  /** What the change touches, such as `db` or `api`. The role then gets only the checklists that bear on these. */
  topics?: string[];
  /** Whether other roles get the same brief at the same time, so that they can share it in the provider's cache. */
  sharesBrief?: boolean;
}

/** What a call did to the code. A reader's snapshot is undefined. */
export interface AgentWork {
  snapshot?: Snapshot;
  changes: FileChange[];
  /** Paths outside its own that it changed by a command. The engine undid them. */
  strayed: string[];
  /** Manifests and lockfiles that the engine changed when it added packages. */
  installed: string[];
  /** All the run's work so far that did not reach the branch. */
  leftOut?: LeftOut[];
  /** All that the person has said with `kairos tell`. */
  told?: string[];
  /** It was briefed on a security finding, so its summary may tell of one. */
  sawSecurityFinding?: true;
}

export type AgentReply =
  { status: 'done'; result: unknown } | { status: 'blocked'; blocked: Blocked } | { status: 'failed'; reason: string };

export type AgentResult = AgentReply & AgentWork;
