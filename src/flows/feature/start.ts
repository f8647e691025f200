import { describeCriterion, numberCriteria } from '../../artifacts/artifact.ts';
import type { TaskResult } from '../../contracts/results.ts';
import type { Run } from '../../engine/flow.ts';
import { formatDollars, plural } from '../../lib/format.ts';
import { describeTerms, type Terms, termsIn } from '../shared/plan.ts';
import { grant, union } from '../shared/work.ts';
import type { Beginning } from './begin.ts';
import { takeEditedCriteria } from './criteria.ts';
import { impactDocument, sizeOfImpact } from './documents.ts';
import {
  analysisBrief,
  factsOf,
  type Feature,
  isFromFirstRelease,
  isQuickFix,
  isRework,
  nextRole,
  runs,
} from './feature.ts';
import type { PhaseGate } from './gate-content.ts';
import { passGate, type Verdict } from './gate.ts';
import { approveDocument, type Draft } from './phase.ts';
import {
  addToRequest,
  adoptCriteria,
  choose,
  describeChange,
  estimate,
  keepDocument,
  learn,
  recordPlan,
} from './progress.ts';
import { describeRoles, pipelineLines } from './report.ts';
import { decide } from './rules/derivation.ts';
import { AREAS, emptyPipeline } from './rules/pipeline.ts';
import { autoFixBudget, EFFORT_IN_WORDS, effortOf } from './rules/size.ts';
import { wantsTriage } from './triage.ts';

type Impact = TaskResult<'impact'>;

export const IMPACT_FILE = '00b-impact.md';

const describeAutoFix = (rounds: number) =>
  rounds === 0 ? 'you pick every review fix yourself' : `up to ${plural(rounds, 'round')} of automatic review fixes`;

const AUTO_FIX_OPTIONS = [0, 1, 2, 3].map((rounds) => ({ id: `auto-fix-${rounds}`, label: describeAutoFix(rounds) }));

const termsOfImpact = ({ files, test_changes }: Impact): Terms => ({
  paths: files.map(({ path }) => path),
  testChanges: test_changes,
  packages: [],
});

function absorbImpact(feature: Feature, result: Impact): void {
  learn(feature, {
    domains: result.domains,
    contractChange: result.contract_change,
    changesCode: result.kind !== 'analysis',
    hasEndpoints: result.endpoints > 0,
    isPureRefactor:
      !isFromFirstRelease(feature) && result.kind === 'refactor' && result.criteria.every(({ kind }) => kind !== 'new'),
  });
  describeChange(feature, { why: result.summary, kind: result.kind });
  estimate(feature, { size: sizeOfImpact(result) }, result.kind === 'bug' || feature.documents.triage !== undefined);
  recordPlan(feature, { planned: termsOfImpact(result).paths });
  adoptCriteria(feature, numberCriteria(result.criteria));
}

/** Whether a member's pipeline section in the issue approves the start, so that nobody is asked. */
function startsUnasked(
  { feature, section, doubts }: Beginning,
  { rowAsked, question, rerun }: Draft<Impact>['signals'] = {},
): boolean {
  const architectDropped =
    feature.pipeline.skip.includes('architect') && decide('architect', factsOf(feature), emptyPipeline()).runs;
  return (
    section === 'member' &&
    doubts.length === 0 &&
    !rowAsked &&
    !question &&
    !rerun &&
    !architectDropped &&
    nextRole(feature) !== undefined
  );
}

const showsTerms = (feature: Feature) => isQuickFix(feature) && runs(feature, 'implementer');

function startGate(beginning: Beginning, draft?: Draft<Impact>): PhaseGate {
  const { feature, background, section, models, doubts, notes } = beginning;
  const { pipeline, work } = feature;
  const { effort, rule } = effortOf(pipeline, feature.estimates);
  const develops = runs(feature, 'implementer');
  const terms = draft && showsTerms(feature) ? describeTerms(termsOfImpact(draft.result)) : undefined;
  const asksBudget = develops && isRework(feature) && pipeline.autoFix === undefined;
  const costs = background.costs[effort];
  const toDecide = [
    ...(section === 'outsider' ? ["The issue's pipeline section was written by someone outside the project."] : []),
    ...(terms?.attention ?? []),
  ];
  return {
    id: 'start',
    title: 'Start Gate',
    decided: [
      ...(draft ? [draft.result.summary] : []),
      ...(terms ? [...terms.decided, ...work.criteria.map(describeCriterion)] : []),
      `A ${EFFORT_IN_WORDS[effort]} (${rule})${asksBudget || !develops ? '' : `; ${describeAutoFix(autoFixBudget(pipeline, effort))}`}`,
      `Covers ${(pipeline.areas ?? AREAS).join(', ')}${pipeline.areas ? '' : '; for an analysis alone, reply "areas analysis"'}`,
      ...describeRoles(feature),
      ...(feature.isBug && !feature.documents.triage && !wantsTriage(feature)
        ? ['This is a bug; reply "add bug-triage" to have it reproduced first']
        : []),
      ...models,
      ...(costs
        ? [
            `${plural(costs.runs, `earlier ${EFFORT_IN_WORDS[effort]}`)} here cost ${union([costs.low, costs.high].map(formatDollars)).join(' to ')}`,
          ]
        : []),
    ],
    more: pipelineLines(feature),
    showsCriteria: terms !== undefined,
    attention: [...toDecide, ...doubts, ...notes],
    checks: feature.baseline?.checks,
    options: asksBudget ? AUTO_FIX_OPTIONS : undefined,
    choices: { approve: 'start' },
    clear: toDecide.length === 0,
    continues:
      toDecide.length === 0 && startsUnasked(beginning, draft?.signals)
        ? "the issue's KAIROS Pipeline section"
        : undefined,
  };
}

function takeBudget(feature: Feature, { option }: Verdict): void {
  if (option) choose(feature, { autoFix: AUTO_FIX_OPTIONS.findIndex(({ id }) => id === option) });
}

function needsImpact({ pipeline: { checklist, skip, areas } }: Feature): boolean {
  if (checklist) return checklist.includes('impact-assessment');
  return (
    !skip.includes('impact-assessment') &&
    (areas?.some((area) => area === 'analysis' || area === 'development') ?? true)
  );
}

async function startWithoutImpact(run: Run, beginning: Beginning): Promise<void> {
  const { feature } = beginning;
  for (let changed: string[] = []; ; ) {
    const verdict = await passGate(run, feature, undefined, () => ({ ...startGate(beginning), changed }));
    if (!verdict.feedback) return takeBudget(feature, verdict);
    addToRequest(feature, verdict.feedback);
    changed = [`Added to the request: ${verdict.feedback}`];
  }
}

/** The impact assessment and the Start Gate. For a quick fix, this is where its paths and criteria are approved. */
export async function start(run: Run, beginning: Beginning): Promise<{ approvedAsQuickFix: boolean }> {
  const { feature, background } = beginning;
  if (!needsImpact(feature)) return startWithoutImpact(run, beginning).then(() => ({ approvedAsQuickFix: false }));
  let showedTerms = false;
  const { result, text, author, edited, verdict } = await approveDocument(run, feature, {
    role: 'impact-assessment',
    task: 'impact',
    file: IMPACT_FILE,
    reused: background.impact?.result,
    brief: () => [
      ...analysisBrief(feature, 'context', 'analysis', 'triage'),
      { title: 'An earlier assessment, which may be out of date', text: background.impact?.text ?? '' },
      { title: "The project's files", filesAt: feature.work.head },
    ],
    absorb: (result) => absorbImpact(feature, result),
    document: (draft) => impactDocument(draft, feature.work.criteria),
    gate(draft) {
      showedTerms = showsTerms(feature);
      return startGate(beginning, draft);
    },
  });
  takeBudget(feature, verdict);
  const approved = edited ? takeEditedCriteria(feature, text) : text;
  keepDocument(feature, 'impact', approved, author);
  const terms = edited ? termsIn(approved, ['Work Breakdown']) : termsOfImpact(result);
  recordPlan(feature, { planned: terms.paths });

  if (showedTerms) grant(feature.work, terms);
  return { approvedAsQuickFix: showedTerms };
}
