import type { Watching } from './services/watching.ts';
import type { Node } from './text/document.ts';

export type Service = 'github' | 'gitlab' | 'gitea' | 'bitbucket' | 'jira';

/** A server that the person has named, or a service's public one. Nothing from a repo or an issue can make one. */
export interface Site {
  service: Service;
  /** The address that people open, with no final slash. */
  web: string;
  api: string;
  /** The value of the Authorization header, where the person has a token for this very site. */
  authorization: () => Promise<string | undefined>;
  /** How to give Kairos a token for it. */
  login: string;
}

/** It is stored with a run, so it names its site by address and holds no token. */
export interface Project {
  site: string;
  /** `owner/repo`, `group/subgroup/project`, or a Jira project's key. */
  path: string;
}

/** An issue (`42`, `PROJ-42`) or a GitLab epic (`&5`, whose project is its group). */
export interface IssueAddress extends Project {
  key: string;
}

export interface Line {
  file: string;
  line: number;
  /** Where the line was before, if the change left it alone. */
  oldLine?: number;
  commit: string;
}

/** Where on a pull request a comment goes: into a thread, onto a line, or else into the conversation. */
export interface PullAddress extends Project {
  number: number;
  thread?: string;
  at?: Line;
}

export interface Attachment {
  name: string;
  url: string;
}

export interface ListedIssue {
  key: string;
  title: string;
  url: string;
}

export interface RemoteIssue extends ListedIssue {
  /** In Markdown, whatever the service keeps. */
  description: string;
  labels: string[];
  attachments: Attachment[];
  parent?: IssueAddress & { title: string };
  /** Whether its author is known to be able to push to the project. */
  canPush: boolean;
}

export interface Comments {
  /** Oldest first. */
  list(): Promise<{ id: string; body: string }[]>;
  /** Gives the new comment's id. */
  create(body: string): Promise<string>;
  /** Absent where a comment is written once. */
  update?(id: string, body: string): Promise<unknown>;
}

/** One project's issues. */
export interface Tracker {
  /** The most characters in a rendered body. */
  limit: number;
  render: (blocks: Node[]) => string;
  /** Undefined where that number is a pull request's. */
  readIssue(key: string): Promise<RemoteIssue | undefined>;
  openIssues(label: string): Promise<ListedIssue[]>;
  download(url: string, mostBytes: number): Promise<{ content: Buffer; mediaType: string }>;
  /** Whether only the team can read the project, or this issue of it. */
  isPrivate(key?: string): Promise<boolean>;
  comments(key: string): Promise<Comments>;
  /** Absent where the service has no labels. */
  relabel?(key: string, add: string[], remove: string[]): Promise<unknown>;
  /** Absent where a description would not survive the way through Markdown. */
  describe?(key: string, description: string): Promise<unknown>;
}

export interface Pull {
  number: number;
  url: string;
  title: string;
  description: string;
  isOpen: boolean;
  base: string;
  /** The last commit. Bitbucket shortens it. */
  commit: string;
  /** The ref that holds it, and the fork that has this ref where the project does not. */
  ref: string;
  fork?: string;
}

export interface NewPull {
  title: string;
  description: string;
  /** The path of the project that has the branch: this one, or a fork. */
  from: string;
  branch: string;
  base: string;
}

export interface Thread {
  id: string;
  file?: string;
  line?: number;
  comments: { author: string; body: string; canPush: boolean }[];
}

export interface FailedJob {
  name: string;
  log: string;
}

/** A project that also has pull requests. */
export interface Forge extends Tracker {
  defaultBranch(): Promise<string>;
  readPull(number: number): Promise<Pull>;
  findOpenPull(from: string, branch: string): Promise<Pull | undefined>;
  openDraft(pull: NewPull): Promise<Pull>;
  describePull(pull: Pull, description: string): Promise<unknown>;
  unresolvedThreads(pull: Pull): Promise<Thread[]>;
  failedJobs(pull: Pull): Promise<FailedJob[]>;
  pullComments(address: PullAddress): Comments;
  /** Absent where `kairos watch` does not work. */
  watching?: Watching;
}
