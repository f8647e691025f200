import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../package.json';
import { REVIEWER_ROLES, type ReviewResult } from '../contracts/review.ts';
import type { JournalEvent } from '../engine/events.ts';
import { runPaths } from '../engine/layout.ts';
import { foldEvents, lastResult } from '../engine/record.ts';
import { openStore } from '../engine/store.ts';
import { recordDirectory } from '../lib/paths.ts';
import type { Repo } from '../lib/repo.ts';
import { writeFile } from '../lib/write-file.ts';
import type { Report } from './report.ts';
import { callsIn, type CallUsage } from './usage.ts';

export interface RunUsage {
  createdAt: string;
  calls: CallUsage[];
  /** For each reviewer that ran, how many findings it had, and how many of those were fixed. */
  reviewers: Record<string, { calls: number; found: number; fixed: number }>;
}

type Saved = Record<string, RunUsage & { stamp: string }>;

function usageIn(id: string, events: JournalEvent[]): RunUsage {
  const record = foldEvents(id, events);
  const calls = callsIn(events);
  const reviewers: RunUsage['reviewers'] = {};
  for (const reviewer of REVIEWER_ROLES) {
    const steps = calls.flatMap(({ role, step }) => (role === reviewer ? step : []));
    if (steps.length === 0) continue;
    const results = [...record.earlierResults, ...record.results].filter(({ step }) => steps.includes(step));
    reviewers[reviewer] = {
      calls: steps.length,
      found: results.flatMap(({ result }) => (result as { result?: ReviewResult }).result?.findings ?? []).length,
      fixed: lastResult<Report>(record, ['report'])?.fixedBy?.[reviewer] ?? 0,
    };
  }
  return { createdAt: record.created.at, calls, reviewers };
}

function readSaved(path: string): Saved {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return {};
  }
}

/**
 * What each of these runs has used, the newest first. The answer is saved, and a journal is read again only when it has
 * changed. A run whose journal can't be read is left out, so that it does not hide what the others cost.
 */
export async function usageOfRuns(repo: Repo, ids: string[]): Promise<Map<string, RunUsage>> {
  const path = join(recordDirectory(repo), 'usage.json');
  const saved = readSaved(path);
  const usage: [string, RunUsage][] = [];
  let hasChanged = false;
  for (const id of ids) {
    const journal = statSync(runPaths(repo, id).journal, { throwIfNoEntry: false });
    const stamp = `${version}:${journal?.size} ${journal?.mtimeMs}`;
    if (saved[id]?.stamp !== stamp) {
      const used = await openStore(repo)
        .events(id)
        .then((events) => usageIn(id, events))
        .catch(() => undefined);
      if (!used) continue;
      saved[id] = { ...used, stamp };
      hasChanged = true;
    }
    usage.push([id, saved[id]]);
  }
  if (hasChanged) writeFile(path, JSON.stringify(saved), { durable: false });
  return new Map(usage.sort(([, a], [, b]) => (a.createdAt < b.createdAt ? 1 : -1)));
}
