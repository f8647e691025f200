import { newestFile, readWorkFile, sameWork, workFolders } from '../../../artifacts/background.ts';
import { recurringPatterns } from '../../../artifacts/lessons.ts';
import { readArtifact } from '../../../engine/artifact-files.ts';
import type { StepContext } from '../../../engine/context.ts';
import type { CarriedByFlow } from '../../../engine/flow.ts';
import { carriedBy } from '../../../engine/record.ts';
import { openStore } from '../../../engine/store.ts';
import type { Repo } from '../../../lib/repo.ts';
import { issueOf } from '../../../trackers/link.ts';
import type { FeatureInput } from '../feature.ts';

export interface Earlier<T extends 'impact' | 'triage'> {
  folder: string;
  /** The artifact as it stands now. */
  text: string;
  /** Present if Kairos made it for the same request, issue text and commit, and nobody has edited it. */
  result?: CarriedByFlow[T];
}

async function earlier<T extends 'impact' | 'triage'>(
  repo: Repo,
  folders: string[],
  task: T,
  name: string,
  { request, issueText, base }: { request: string; issueText?: string; base: string },
): Promise<Earlier<T> | undefined> {
  const found = newestFile(repo, folders, name);
  const store = openStore(repo);
  if (!found || !store.ids().includes(found.folder)) return found;
  const record = await store.record(found.folder);
  const input = record.flow.input as Partial<FeatureInput>;
  if (input.request !== request) return undefined;
  const current = record.created.base === base && input.issue?.text === issueText;
  const stands = current && !readArtifact(repo, found.folder, name).edited;
  return { ...found, result: stands ? carriedBy(record, task) : undefined };
}

async function costsByEffort(repo: Repo): Promise<Record<string, { runs: number; low: number; high: number }>> {
  const ranges: Record<string, { runs: number; low: number; high: number }> = {};
  for (const { effort, costUsd, outcome } of await openStore(repo).list()) {
    if (!effort || !outcome || outcome.result === 'reported') continue;
    const { runs = 0, low = costUsd, high = costUsd } = ranges[effort] ?? {};
    ranges[effort] = { runs: runs + 1, low: Math.min(low, costUsd), high: Math.max(high, costUsd) };
  }
  return ranges;
}

const ANALYSIS_FILES = ['01-requirements.md', '02-architecture.md'];

export const backgroundSteps = {
  /** Steps that read earlier work in `.kairos/` for a new run. */
  async background(
    { request, analysis }: { request: string; analysis?: string },
    { session: { repo, record, events } }: StepContext,
  ) {
    const folders = workFolders(repo).filter((folder) => folder !== record.id);
    const related = folders.filter((folder) => sameWork(folder, record.id));
    const subject = { request, issueText: issueOf(events)?.text, base: record.created.base };
    return {
      context: newestFile(repo, folders, '00-context.md')?.text,
      lessons: recurringPatterns(readWorkFile(repo, '', '_lessons.md') ?? ''),
      analysis: analysis && ANALYSIS_FILES.flatMap((name) => readWorkFile(repo, analysis, name) ?? []).join('\n\n'),
      impact: await earlier(repo, related, 'impact', '00b-impact.md', subject),
      triage: await earlier(repo, related, 'triage', '00c-bug-triage.md', subject),
      costs: await costsByEffort(repo),
    };
  },
};
