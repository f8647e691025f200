import type { Pull } from '../types.ts';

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
