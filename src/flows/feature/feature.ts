import { CRITERIA, describeCriterion } from '../../artifacts/artifact.ts';
import { type Ledger, ledgerDigest } from '../../artifacts/ledger.ts';
import type { Section } from '../../contracts/brief.ts';
import { type Review, type ReviewRow, rowsOf } from '../../contracts/review.ts';
import { isDocPath } from '../../lib/file-kinds.ts';
import { matcher } from '../../lib/writable-paths.ts';
import type { Baseline } from '../../proof/types.ts';
import type { Issue } from '../../trackers/link.ts';
import { instructionsBrief } from '../shared/instructions.ts';
import type { WaveTask } from '../shared/plan.ts';
import type { ReadOnly, Work } from '../shared/work.ts';
import { briefText } from './brief-text.ts';
import type { Decisions } from './decisions.ts';
import type { Layered } from './layered/rules.ts';
import { chooseImplementer, decide, DERIVED_ROLES, type Facts, type Stage } from './rules/derivation.ts';
import type { Area, Implementer, Pipeline, PipelineRole } from './rules/pipeline.ts';
import { effortOf, type Estimates, takesPresets } from './rules/size.ts';

export interface FeatureInput {
  /** The person's own words. */
  request: string;
  base: string;
  areas?: Area[];
  issue?: Issue;
}

const DOCUMENTS = {
  context: 'The project, from an earlier survey',
  analysis: 'An earlier analysis',
  triage: 'The bug triage',
  impact: 'The impact assessment',
  requirements: 'The requirements',
  architecture: 'The design',
  plan: 'The approved plan',
};
export type DocumentName = keyof typeof DOCUMENTS;

interface Known {
  input: FeatureInput;
  pipeline: Pipeline;
  estimates: Estimates;
  facts: Omit<Facts, 'effort' | 'constraints' | 'manualCriterion' | 'hasDocs'>;
  /** The `gates` setting when the run began. */
  gates?: 'few' | 'phases' | 'every';
  decisions: Decisions;
  /** For the commit message and the last screen. */
  story?: { subject?: string; why?: string; kind?: string };
  work: Work;
  ledger: Ledger;
  /** Approved artifacts, with the person's edits. */
  documents: Partial<Record<DocumentName, string>>;
  /** For each document that nobody has edited, the role that wrote it. */
  authors?: Partial<Record<DocumentName, string>>;
  lessons?: string;
  isBug: boolean;
  /** The files that the impact assessment, and then the plan, expect to change. */
  planned: string[];
  baseline?: Baseline;
  implementer?: Implementer;
  /** Set where the plan runs in waves. */
  tasks?: WaveTask[];
  /** Set on the copy that one task works from: the brief that names the task. */
  assignment?: Section[];
  layered?: Layered;
  /** How far the run is, which says for which roles the facts are known. */
  stage: Stage;
  /** Where the reviewers' diff begins: the base, or in a review-only run where the branch left the main one. */
  reviewBase: string;
  review: Review;
  /** The commit that the review gate was passed for. */
  reviewed?: string;
  autoFixesUsed: number;
  loops: string[];
  fixedBy: Record<string, number>;
  /** The roles whose phase is over. */
  finished: PipelineRole[];
  qaDirectory?: string;
}

/** What the feature flow knows so far, as plain JSON that `revise` starts from. `progress.ts` changes it. */
export type Feature = ReadOnly<Known>;

export const findingsOnDocs = ({ review }: Feature): ReviewRow[] =>
  rowsOf(review).filter(({ file = '' }) => isDocPath(file));

function hasDocs(feature: Feature): boolean {
  const { planned, facts, finished } = feature;
  if (isFromFirstRelease(feature) || finished.includes('documentation')) return false;
  const docs = planned.filter(isDocPath);
  const isWritten = (path: string) => facts.written.some(matcher([path]));
  return docs.length > 0 && docs.every(isWritten) && findingsOnDocs(feature).length === 0;
}

export function factsOf(feature: Feature): Facts {
  const { facts, pipeline, estimates, ledger, work } = feature;
  return {
    ...facts,
    effort: effortOf(pipeline, estimates).effort,
    constraints: ledger.constraints.map(({ category }) => category),
    manualCriterion: work.criteria.some(({ kind }) => kind === 'manual'),
    hasDocs: hasDocs(feature),
  };
}

export const runs = (feature: Feature, role: PipelineRole): boolean =>
  decide(role, factsOf(feature), feature.pipeline).runs;

export const isDue = (feature: Feature, role: PipelineRole): boolean =>
  !feature.finished.includes(role) && runs(feature, role);

export const isRework = (feature: Feature): boolean => factsOf(feature).effort === 'significant_rework';

/** A run that 0.1.0 began must ask for the same steps as it did then, or its journal could not be replayed. */
export const isFromFirstRelease = ({ gates }: Feature): boolean => gates === undefined;

/** Whether the gates between the start, the design and the result are folded into those three. */
export const foldsGates = (feature: Feature): boolean =>
  feature.gates === 'few' && !feature.pipeline.everyGate && !isRework(feature);

export const namesLead = (feature: Feature): boolean =>
  chooseImplementer(factsOf(feature), feature.pipeline).role === 'implementer-lead';

/** A quick fix has no plan: the Start Gate approves the paths that the impact assessment proposes. */
export const isQuickFix = (feature: Feature): boolean =>
  factsOf(feature).effort === 'simple_fix' &&
  takesPresets(feature.pipeline) &&
  feature.planned.length > 0 &&
  !namesLead(feature);

/** The first role after `role` that is still to run, on the facts so far. */
export function nextRole(feature: Feature, role?: PipelineRole): PipelineRole | undefined {
  return DERIVED_ROLES.slice(role ? DERIVED_ROLES.indexOf(role) + 1 : 0).find((later) => isDue(feature, later));
}

export function requestBrief({ request, issue }: FeatureInput, lessons = ''): Section[] {
  return [
    { title: 'Lessons from earlier work on this project', text: lessons },
    { person: request },
    ...(issue ? [{ title: `Issue ${issue.reference}`, text: issue.text }] : []),
  ];
}

const LEDGER_RULES =
  'The ledger binds you. To go against an entry, report a risk that starts "Conflicts with C2" (or D2).';
const FALSE_PREMISE = ['risk', 'finding'].map((row) => ({
  say: `If the request rests on something false, report a ${row} that starts "Premise refutation:".`,
  isSaidOnce: true,
  field: `${row}s`,
}));

/** The parts of the impact assessment that a plan does not repeat. */
const WARNINGS = ['Existing Reusable Assets', 'Gaps', 'Risks'];

/** A document for a brief. `impact warnings` is a part of the impact assessment. */
type Wanted = DocumentName | 'impact warnings';

function documentsBrief(feature: Feature, names: Wanted[], withCriteria: boolean): Section[] {
  const { input, documents, authors, lessons, work } = feature;
  const ledger = ledgerDigest(feature.ledger);
  // A document must not repeat a decision, which the person may have overturned.
  const entered = [ledger, ...feature.ledger.decisions.map(({ id, text }) => `${id}: ${text}`)].join('\n');
  return [
    ...requestBrief(input, lessons),
    ...names.map((name): Section => {
      if (name === 'impact warnings') {
        const text = briefText(documents.impact ?? '', ledger, (title) => WARNINGS.includes(title));
        return { title: 'What the impact assessment warns of', text, repeats: DOCUMENTS.impact };
      }
      const text = briefText(documents[name] ?? '', entered, (title) => withCriteria || title !== CRITERIA);
      return { title: DOCUMENTS[name], text, author: authors?.[name] };
    }),
    { title: 'The ledger', text: ledger, isList: true },
    { say: ledger && LEDGER_RULES, isSaidOnce: true, field: 'risks' },
    ...FALSE_PREMISE,
    ...instructionsBrief(work),
  ];
}

/** The request, the named documents and the ledger: for a role that comes before the criteria. */
export const analysisBrief = (feature: Feature, ...names: Wanted[]): Section[] => documentsBrief(feature, names, true);

/** The same with the criteria as they stand now, in place of each document's own list. */
export function briefOf(feature: Feature, ...names: Wanted[]): Section[] {
  return [
    ...documentsBrief(feature, names, false),
    { title: 'Acceptance criteria', text: feature.work.criteria.map(describeCriterion).join('\n'), isList: true },
  ];
}
