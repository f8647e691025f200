import type { WritablePaths } from '../lib/writable-paths.ts';

export interface Snapshot {
  commit: string;
  tree: string;
  /** From `publish` and `snapshot`: a person has the branch checked out, so it stays behind until a later call. */
  branchHeld?: boolean;
  /** From `publish`: a person's commit that the branch has lost. It is saved under `refs/kairos/`. */
  setAside?: string;
}

/** Work in a worktree that did not reach the branch. */
export interface LeftOut {
  cause: 'submodule' | 'ignored' | 'set-aside';
  paths: string[];
  /** It holds the files, but for ignored ones. */
  commit: string;
}

export interface FileChange {
  path: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** The path before a rename. */
  from?: string;
  added: number;
  removed: number;
}

/** `commit` is the project's own pre-commit hook. */
export type CheckName = 'test' | 'lint' | 'typecheck' | 'commit';

/** Shell commands, from the settings or found in the project. A missing one means there is nothing to run. */
export type ProjectCommands = Partial<Record<CheckName, string>>;

/** A setting that would give a failed command what the sandbox kept from it. */
export interface Need {
  setting: string;
  value: string;
  why: string;
}

export interface CommandOptions {
  signal?: AbortSignal;
  timeoutMs?: number;
  env?: Record<string, string>;
  /** Folders put before the rest of PATH. */
  pathPrefix?: string[];
  /** Folders that the command may write, besides the worktree and its temporary folder. */
  writable?: string[];
  /** Further folders that it may read. */
  readable?: string[];
  /** Sees each line of output before the trim, for results that a runner only prints. */
  onLine?: (line: string) => void;
  /** Set only after a person has approved this exact command. */
  outsideSandbox?: boolean;
}

export interface CommandResult {
  exitCode: number;
  /** Both streams, trimmed to their start and end, with secrets masked and the worktree's path removed. */
  output: string;
  timedOut: boolean;
  durationMs: number;
  need?: Need;
}

export interface PackageOptions {
  dev?: boolean;
  /** The folder of the package that needs them, in a repo that holds several. */
  directory?: string;
  signal?: AbortSignal;
}

/** A checkout outside the user's repo, with its dependencies in place. */
export interface Worktree {
  readonly path: string;
  commands(): Promise<ProjectCommands>;
  /** The command that has built or generated ignored files here, if one has. */
  readonly preparedBy?: string;
  run(command: string, options?: CommandOptions): Promise<CommandResult>;
  /** The paths that differ from the last commit, untracked ones included. A rename is two paths. */
  changedPaths(): Promise<string[]>;
  /**
   * Starts a writer's work. It calls `willWrite` before each write of its file tools. Its new files then go
   * into the next commit even where git ignores them, and its changes can be told from a person's.
   */
  writing<T>(paths: WritablePaths, work: (willWrite: (path: string) => void) => Promise<T>): Promise<T>;
  /** Puts these paths back as the last commit has them, and deletes those that it lacks. They are saved to a ref. */
  undo(paths: string[]): Promise<void>;
  /** Commits all that changed, as the user, into the user's repo. With no change, gives the current commit. */
  commit(message: string): Promise<Snapshot>;
  /** Installs packages with the project's package manager. The next commit holds the manifest and the lockfile. */
  addPackages(packages: string[], options?: PackageOptions): Promise<CommandResult>;
  /** Hides the values of `env-files` and `env-vars` in text that did not come through `run`, such as a test report. */
  mask(text: string): string;
  /** Whether the file tools must refuse this relative path: `.git`, or a file brought in by `env-files`. */
  isPrivate(path: string): boolean;
}

export type Joined = { snapshot: Snapshot } | { conflicts: string[] };

/** Something that a person made with git inside a worktree, and the ref of their repo that holds it now. */
export interface Rescued {
  kind: 'branch' | 'tag' | 'stash' | 'commit' | 'file';
  name: string;
  /** For a file, its new path. */
  ref: string;
}

/** All the worktrees of one run, or of one `kairos check`. Every commit that it names is in the user's repo. */
export interface Workspace {
  /** Whether two commands can run at once with no port, file or service in common. */
  readonly keepsCommandsApart: boolean;
  /** Where the worktree named `main` is or will be. */
  readonly path: string;
  /** Changes when something outside the tree that a check rests on does: dependencies or sandbox policy. */
  fingerprint(): Promise<string>;
  /** An agents' worktree, put at a commit. Whatever else it held is first saved under `refs/kairos/`. */
  worktree(name: string, commit: string): Promise<Worktree>;
  /** An interrupted writer's worktree with its edits. Undefined if it is gone, or no longer at that commit. */
  reopenWorktree(name: string, commit: string): Promise<Worktree | undefined>;
  /** Runs `use` in a clean checkout of a commit, with dependencies that no agent could write. Calls may overlap. */
  withClean<T>(commit: string, use: (worktree: Worktree) => Promise<T>): Promise<T>;
  /** Points the run's branch and the `main` worktree at a commit. What either would lose is first saved to a ref. */
  publish(commit: string): Promise<Snapshot>;
  /** The published commit, plus whatever a person has since changed in the `main` worktree or on the branch. */
  snapshot(published: string): Promise<Snapshot>;
  /** All the run's work so far that did not reach the branch, oldest first. */
  leftOut(): Promise<LeftOut[]>;
  /** Merges commits that were made side by side into `onto`. */
  join(onto: string, commits: string[], message: string): Promise<Joined>;
  /** Applies what `commit` has beyond `bases` to `onto`, as one commit. */
  transplant(onto: string, work: { commit: string; bases: string[] }): Promise<Joined>;
  /** Removes one worktree, or all. Uncommitted work, branches and stashes are first saved in the user's repo. */
  remove(name?: string): Promise<Rescued[]>;
  /** Deletes the worktrees' copies of the dependencies and their build folders. The next command brings them back. */
  freeDependencies(): Promise<void>;
  /** Ends the processes that it started. */
  close(): Promise<void>;
}
