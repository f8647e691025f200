import { newestFile, readWorkFile, sameWork, workFolders } from '../../../artifacts/background.ts';
import { recurringPatterns } from '../../../artifacts/lessons.ts';
import type { Report } from '../../../artifacts/report.ts';
import type { TaskResult } from '../../../contracts/results.ts';
import { readArtifact } from '../../../engine/artifact-files.ts';
import type { StepContext } from '../../../engine/context.ts';
import type { CarriedByFlow } from '../../../engine/flow.ts';
import { carriedBy, lastResult } from '../../../engine/record.ts';
import { openStore } from '../../../engine/store.ts';
import { UsageError } from '../../../lib/errors.ts';
import { splitFrontmatter } from '../../../lib/markdown.ts';
import type { Repo } from '../../../lib/repo.ts';
import { sharedSteps } from '../../../steps/index.ts';
import { issueOf } from '../../../trackers/link.ts';
import type { FlowHooks } from '../../shared/definition.ts';
import { planResults } from '../../shared/plan-results.ts';
import type { Feature, FeatureInput } from '../feature.ts';
import { layeredResults } from '../layered/results.ts';
import { featureResults } from '../results.ts';

interface Earlier<T extends 'impact' | 'triage'> {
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

const results = { ...featureResults, ...planResults, ...layeredResults };

const steps = {
  /** The earlier work in `.kairos/` that a new run can use. */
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

  /** The files that each other unfinished run of this repo plans to change. A damaged run is ignored. */
  async 'other-plans'(_input: object, { session: { repo, record } }: StepContext) {
    const store = openStore(repo);
    const open = (await store.list()).filter(
      ({ id, state }) => id !== record.id && state !== 'done' && state !== 'stopped',
    );
    const records = await Promise.all(open.map(({ id }) => store.record(id).catch(() => undefined)));
    return records.flatMap((other) =>
      other ? { id: other.id, paths: lastResult<Report>(other, ['report'])?.plannedFiles ?? [] } : [],
    );
  },

  /** How many more tests the changed files declare than they did. */
  async 'new-tests'({ from, to }: { from: string; to: string }, { session: { repo } }: StepContext) {
    const { countTests } = await import('../../../proof/syntax/count.ts');
    return countTests(repo, from, to);
  },

  handoff: async ({ names }: { names: string[] }, { session: { repo, record } }: StepContext) =>
    names.map((name) => splitFrontmatter(readArtifact(repo, record.id, name).text).body),
};

declare module '../../../engine/flow.ts' {
  interface CarriedByFlow {
    feature: Feature;
    revise: Feature;
    impact: TaskResult<'impact'>;
    triage: TaskResult<'triage'>;
  }
  interface Steps extends Readonly<typeof steps> {}
}
declare module '../../../contracts/results.ts' {
  interface Results extends Readonly<typeof results> {}
}

export const hooks: FlowHooks = {
  handlers: { ...sharedSteps(results), ...steps },
  reopen(_repo, record) {
    const feature = carriedBy(record, 'feature', 'revise');
    if (!feature) throw new UsageError(`${record.id} is a ${record.flow.flow} run, which writes no code to revise.`);
    return { work: feature.work, reopening: (revision) => ({ flow: 'revise', input: { feature, ...revision } }) };
  },
};
