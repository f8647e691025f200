import type { JournalEvent } from '../engine/events.ts';
import type { IssueAddress } from './types.ts';

type SizeLabel = 'XS' | 'S' | 'M' | 'L' | 'XL';

export interface Issue {
  /** As people write it: `PROJ-42`, `#42`. */
  reference: string;
  /** Title, description and whatever else the agents should read. It reaches them as data. */
  text: string;
  /** Whether its author can push. Only then does its pipeline section count without a yes. */
  trusted: boolean;
  /** Why a person must read its text before any agent does. */
  unconfirmed?: string;
  /** For a run that `kairos watch` started: the id of the labelling. */
  labelling?: string;
  sizeLabel?: SizeLabel;
  epic?: string;
}

/** An issue as a run's input holds it: what the flow reads, and where it came from. */
export interface TrackedIssue extends Issue {
  link: {
    address: IssueAddress;
    url: string;
    /** Whether it is in this repo's project, or in the person's Jira. */
    isOwn: boolean;
    parent?: IssueAddress;
    sizeLabels: string[];
    /** The attachments that agents do not get, each with why. */
    unread: string[];
  };
}

export const SIZE_LABEL = /^size\s*::?\s*(XS|S|M|L|XL)$/i;

export const sizeIn = (label: string) => SIZE_LABEL.exec(label)?.[1]?.toUpperCase() as SizeLabel | undefined;

/** As people write it: `#42`, `PROJ-42`, `&5`. */
export const nameOf = ({ key }: { key: string }): string => (/^\d+$/.test(key) ? `#${key}` : key);

/** The issue that a run began with. */
export function issueOf([, firstFlow]: readonly JournalEvent[]): TrackedIssue | undefined {
  const issue =
    firstFlow?.type === 'flow-started' ? (firstFlow.input as { issue?: TrackedIssue } | undefined)?.issue : undefined;
  return issue?.link && issue;
}

/** Where the run's epic is: the tracker's own, or one that the pipeline section names on the same tracker. */
export function epicOf(
  { epic, link: { address, parent } }: TrackedIssue,
  named: string | undefined,
): IssueAddress | undefined {
  // A parent issue in another repo may have other readers.
  const isElsewhere = parent && /^\d+$/.test(parent.key) && parent.path.toLowerCase() !== address.path.toLowerCase();
  if (named === undefined || named === epic) return isElsewhere ? undefined : parent;
  if (!/^\d+$/.test(address.key))
    return /^[A-Z]\w+-\d+$/.test(named) ? { ...address, path: named.replace(/-\d+$/, ''), key: named } : undefined;
  if (/^&\d+$/.test(named)) return { ...address, path: address.path.replace(/\/[^/]*$/, ''), key: named };
  return /^#\d+$/.test(named) ? { ...address, key: named.slice(1) } : undefined;
}
