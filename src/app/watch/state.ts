import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Reopening } from '../../engine/attempt.ts';
import type { Store } from '../../engine/store.ts';
import { listDirectory, readText } from '../../lib/files.ts';
import { recordDirectory } from '../../lib/paths.ts';
import type { Repo } from '../../lib/repo.ts';
import { writeFile } from '../../lib/write-file.ts';
import type { Settings } from '../../settings/settings.ts';
import type { ForgeRemote } from '../../trackers/remotes.ts';
import type { Forge, Watching } from '../../trackers/types.ts';

/** One round of repairs on a pull request. */
export interface Repair {
  round: number;
  /** What it is for, in words. */
  reasons: string[];
  /** The run's last commit before it. */
  from: string;
  /** How many flows the run's journal had before it, which tells whether it has begun. */
  flows: number;
  reopening: Reopening;
}

/** What `watch` remembers of an issue. It is saved before each step that must not happen twice. */
export interface WatchedIssue {
  key: string;
  /** The issue's last version whose labels and comments have all been read. */
  version?: string;
  /** When its newest version was first read. */
  firstRead?: { version: string; at: number };
  /** The newest time that the label was put on, and whether that was by someone who can push. */
  lastLabel?: { id: string; counts: boolean };
  /** The one that started the run. */
  labelling?: { id: string; at: number };
  run?: string;
  /** The digest of what the status comment says. */
  status?: string;
  /** The gate in the status comment. Comments up to the id `after` were written before it was there. */
  showing?: { code: string; gate: string; after?: number };
  /** The ids of the commands that have been dealt with. */
  handled: number[];
  /** A question that has been paid for, until its answer is posted. */
  asking?: { note: number; answer?: string };
  resume?: boolean;
  /** A commit that changes CI's own files, and whether a person has allowed its push. */
  held?: { commit: string; from: string; files: string[]; isAllowed?: boolean };
  /** The last commit that was pushed with its description and replies. */
  sent?: { commit: string; at: number };
  sendFailure?: { commit: string; at: number; message: string };
  rounds: number;
  repair?: Repair;
  /** The problems that have had their repair. */
  tried: string[];
  /** The open threads, as of that version of the review. */
  threads?: { version?: string; open: string[] };
  /** What conflicts between these two commits, and whether a writer can resolve it. */
  merge?: { commits: string; conflicts: string[]; isText: boolean };
  wasMarkedReady?: boolean;
}

export const watchFolder = (repo: Repo): string => join(recordDirectory(repo), 'watch');

export const newIssue = (key: string): WatchedIssue => ({ key, handled: [], rounds: 0, tried: [] });

/** The files under `kairos/watch/` in the git directory. */
export function openWatchFiles(repo: Repo) {
  const pathOf = (name: string) => join(watchFolder(repo), `${name}.json`);
  const read = <T>(name: string): T | undefined => JSON.parse(readText(pathOf(name)) ?? 'null') ?? undefined;
  /** Says whether the file changed. */
  function write(name: string, value: unknown): boolean {
    const text = JSON.stringify(value);
    if (readText(pathOf(name)) === text) return false;
    writeFile(pathOf(name), text);
    return true;
  }
  return {
    read,
    write,
    issues: (): WatchedIssue[] =>
      listDirectory(watchFolder(repo)).flatMap(
        (name) => (/^issue-\d+\.json$/.test(name) && read<WatchedIssue>(name.slice(0, -5))) || [],
      ),
    issue: (key: string) => read<WatchedIssue>(`issue-${key}`) ?? newIssue(key),
    saveIssue: (issue: WatchedIssue) => write(`issue-${issue.key}`, issue),
    forget: (key: string) => rmSync(pathOf(`issue-${key}`), { force: true }),
  };
}

export type WatchFiles = ReturnType<typeof openWatchFiles>;

/** What the parts of one pass share. What is read from the forge is kept only for that pass. */
export interface Pass {
  repo: Repo;
  settings: Settings;
  store: Store;
  home: ForgeRemote;
  forge: Forge;
  watching: Watching;
  label: string;
  unattended?: boolean;
  signal: AbortSignal;
  openPulls: Watching['openPulls'];
  /** The last commit of one of the project's branches. */
  tipOf: (branch: string) => Promise<string | undefined>;
  /** Stores an issue's state, on the state remote too if there is one. */
  save: (issue: WatchedIssue) => Promise<void>;
  /** Whether the watched runs have spent the day's cap. */
  isAtCap: () => boolean;
  say: (line: string) => void;
}
