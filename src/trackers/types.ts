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

interface NewPull {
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

// What `kairos watch` asks of a forge. Times are the forge's own, in milliseconds since 1970.

export interface Account {
  name: string;
  id?: number;
  /** GitHub's kind of account. */
  type?: string;
}

export interface Labelling {
  id: string;
  by: Account;
  at: number;
}

export interface Note {
  id: number;
  url: string;
  body: string;
  by: Account;
  createdAt: number;
  updatedAt: number;
  isEdited: boolean;
}

export interface CiCheck {
  name: string;
  /** `stalled`: it was cancelled or waits for a person, so no result will come by itself. */
  state: 'pending' | 'passed' | 'failed' | 'stalled';
}

/** An issue by its key, or a pull request by its number. */
export type Topic = { key: string } | { number: number };

export interface Watching {
  /** The open issues with a label. `version` changes with each comment, label or edit. */
  labelledIssues(label: string): Promise<{ key: string; version: string }[]>;
  /** The last time that the label was put on. */
  labelling(topic: Topic, label: string): Promise<Labelling | undefined>;
  /** Whether an issue's title or description may have changed after that time. */
  editedSince(key: string, at: number): Promise<boolean>;
  /** The comments that people wrote, oldest first. */
  notes(topic: Topic): Promise<Note[]>;
  /** The token's account. Undefined for an app's token, whose comments come from a bot. */
  myself(): Promise<string | undefined>;
  isBot(account: Account): Promise<boolean>;
  canPush(account: Account): Promise<boolean>;
  openPulls(): Promise<(Pull & { isDraft: boolean })[]>;
  /** The newest result of each CI check. `pull` is given where the commit is a pull request's last. */
  checks(commit: string, pull?: Pull): Promise<CiCheck[]>;
  /** Changes with each review comment. Only where reading the threads uses up a rate limit, and this does not. */
  reviewVersion?(pull: Pull): Promise<string>;
  markReady(pull: Pull): Promise<unknown>;
  /** When a pull request last got new commits. Only where the forge records it. */
  pushedAt?(number: number): Promise<number>;
}

export const numberOf = (topic: Topic): string | number => ('key' in topic ? topic.key : topic.number);
