import { overturn } from '../../artifacts/ledger.ts';
import type { ReviewerReport } from '../../contracts/review.ts';
import type { Criterion } from '../../engine/evidence.ts';
import type { Baseline } from '../../proof/types.ts';
import { resetNotes, setCriteria, startExchange, union } from '../shared/work.ts';
import { noDecisions } from './decisions.ts';
import { type DocumentName, factsOf, type Feature } from './feature.ts';
import type { Stage } from './rules/derivation.ts';
import { amendPipeline, emptyPipeline, type Pipeline, type PipelineRole } from './rules/pipeline.ts';
import { EFFORT_IN_WORDS, type Estimates, isLarger, sizeOf } from './rules/size.ts';

// Everything that can happen to a feature, apart from its work, its ledger and its decisions, which have files of their own.

const update = (feature: Feature, fields: Partial<Feature>) => void Object.assign(feature, fields);

export function addToRequest(feature: Feature, words: string): void {
  update(feature, { input: { ...feature.input, request: `${feature.input.request}\n\n${words}` } });
}

/** A person's choice about the pipeline. */
export function choose(feature: Feature, choice: Partial<Pipeline>): void {
  update(feature, { pipeline: amendPipeline(feature.pipeline, { ...emptyPipeline(), ...choice }) });
}

export function learn(feature: Feature, facts: Partial<Feature['facts']>): void {
  update(feature, { facts: { ...feature.facts, ...facts } });
}

export function estimate(feature: Feature, estimates: Estimates, isBug = feature.isBug): void {
  update(feature, { estimates: { ...feature.estimates, ...estimates }, isBug });
}

/** Raises the size where these paths exceed it, so that the pipeline is derived again. Gives the line that says so. */
export function outgrow(feature: Feature, what: 'plan' | 'diff', paths: string[]): string[] {
  const estimated = feature.pipeline.size ?? feature.estimates.size;
  const size = sizeOf(paths);
  if (!estimated || !isLarger(size, estimated)) return [];
  estimate(feature, { size });
  if (feature.pipeline.size) update(feature, { pipeline: { ...feature.pipeline, size } });
  return [
    `The ${what} has outgrown size ${estimated}: it is ${size}. The agents are chosen again, for a ${EFFORT_IN_WORDS[factsOf(feature).effort]}.`,
  ];
}

/** A bug's fix needs a test that fails without it, whatever the agents proposed. */
export function adoptCriteria({ isBug, work }: Feature, criteria: Criterion[]): void {
  const needsTest = isBug && !criteria.some(({ kind }) => kind === 'new');
  const id = `AC-${Math.max(0, ...criteria.map(({ id }) => Number(id.slice('AC-'.length)))) + 1}`;
  const regression: Criterion = { id, text: 'The reported bug no longer occurs', kind: 'new', tests: [] };
  setCriteria(work, needsTest ? [...criteria, regression] : criteria);
}

/** Call after an agent has answered the person's words. */
export function retireDecisions({ work, ledger }: Feature): void {
  overturn(ledger, work.exchange?.overturned?.splice(0) ?? []);
}

export function keepDocument(feature: Feature, name: DocumentName, text: string, author?: string): void {
  update(feature, {
    documents: { ...feature.documents, [name]: text },
    authors: { ...feature.authors, [name]: author },
  });
}

type Plan = Pick<Feature, 'planned' | 'tasks' | 'layered' | 'implementer'>;
type ReviewState = Pick<Feature, 'review' | 'reviewBase' | 'reviewed' | 'autoFixesUsed' | 'loops' | 'fixedBy'>;

export const recordPlan: (feature: Feature, plan: Partial<Plan>) => void = update;
export const recordReview: (feature: Feature, review: Partial<ReviewState>) => void = update;
export const recordBaseline = (feature: Feature, baseline: Baseline): void => update(feature, { baseline });
export const reach = (feature: Feature, stage: Stage): void => update(feature, { stage });
export const finishRole = (feature: Feature, role: PipelineRole): void =>
  update(feature, { finished: union(feature.finished, [role]) });

export function changeReports(feature: Feature, change: (report: ReviewerReport) => Partial<ReviewerReport>): void {
  const reports = Object.entries(feature.review).map(([role, report]) => [role, { ...report, ...change(report) }]);
  update(feature, { review: Object.fromEntries(reports) });
}

/** The reviews of a commit also hold for the work's last one, but for those with a finding in a `changed` file. */
export function moveReports(feature: Feature, from: string, changed: string[] = []): void {
  changeReports(feature, ({ commit, rows }) =>
    commit === from && !rows.some(({ file = '' }) => changed.includes(file)) ? { commit: feature.work.head } : {},
  );
}

export function describeChange(feature: Feature, story: Feature['story']): void {
  update(feature, { story: { ...feature.story, ...story } });
}

/** Gives a feature that 0.1.0 stored the parts that came later. */
export function reopen(feature: Feature, gates: Feature['gates']): void {
  update(feature, { gates: gates ?? feature.gates, decisions: { ...noDecisions(), ...feature.decisions } });
  update(feature, { autoFixesUsed: 0, loops: [], reviewed: undefined });
  startExchange(feature.work);
  resetNotes(feature.work);
}
