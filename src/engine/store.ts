import { readFileSync } from 'node:fs';
import { listDirectory, readText } from '../lib/files.ts';
import type { Activity } from './host.ts';
import { asRemoteRun, isRemoteRun } from './remote-run.ts';
import type { Repo } from '../lib/repo.ts';
import type { JournalEvent } from './events.ts';
import { runPaths, runsDirectory } from './layout.ts';
import { isLocked } from './lock.ts';
import type { RunRecord } from './record.ts';
import type { RunSummary } from './summary.ts';

export interface ActivityEntry extends Activity {
  at: string;
  step: string;
  role: string;
}

/** What screens read. Nothing here changes a run. */
export interface Store {
  ids(): string[];
  summary(id: string): Promise<RunSummary>;
  /** Every run, the newest first. */
  list(): Promise<RunSummary[]>;
  events(id: string): Promise<JournalEvent[]>;
  record(id: string): Promise<RunRecord>;
  activity(id: string): ActivityEntry[];
}

/** A run's summary as its holder last wrote it. */
export function savedSummary(repo: Repo, id: string): RunSummary | undefined {
  try {
    return JSON.parse(readFileSync(runPaths(repo, id).summary, 'utf8'));
  } catch {
    return undefined;
  }
}

export function openStore(repo: Repo): Store {
  const ids = () => listDirectory(runsDirectory(repo)).filter((name) => !name.startsWith('.'));
  // The journal's schema is slow to load, and a list of runs needs no journal.
  const events = async (id: string) => (await import('./journal.ts')).readJournal(runPaths(repo, id).journal).events;
  const record = async (id: string) => (await import('./record.ts')).foldEvents(id, await events(id));

  async function summary(id: string): Promise<RunSummary> {
    const run = savedSummary(repo, id) ?? (await import('./summary.ts')).summarize(await record(id), {});
    if (isRemoteRun(repo, id)) return asRemoteRun(repo, run);
    if (run.state !== 'running' || isLocked(runPaths(repo, id).lock)) return run;
    // The lock's holder may have ended between reading the summary and testing the lock.
    const last = savedSummary(repo, id) ?? run;
    return last.state === 'running' ? { ...last, state: 'interrupted', agents: [], doing: undefined } : last;
  }

  async function list(): Promise<RunSummary[]> {
    const runs = await Promise.all(ids().map((id) => summary(id).catch((error) => unreadable(id, error))));
    return runs.sort((a, b) => (a.createdAt < b.createdAt ? 1 : -1));
  }

  function activity(id: string): ActivityEntry[] {
    const lines = (readText(runPaths(repo, id).activity) ?? '').split('\n').slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }

  return { ids, summary, list, events, record, activity };
}

/** A run that can't be read is listed as failed, so that the others are still shown. */
function unreadable(id: string, error: Error): RunSummary {
  const nothing = { branch: null, worktree: null, base: '', costUsd: 0, unpricedTokens: 0, gates: [], agents: [] };
  return { id, title: '', flow: '', state: 'failed', error: error.message, createdAt: '', updatedAt: '', ...nothing };
}
