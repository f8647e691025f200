import { renderArtifact, rowTable } from '../../artifacts/artifact.ts';
import { openOnes, resolveConstraints } from '../../artifacts/ledger.ts';
import type { TaskResult } from '../../contracts/results.ts';
import { describeRow } from '../../contracts/review.ts';
import type { Run } from '../../engine/flow.ts';
import { type Row, tally } from '../../engine/rows.ts';
import { DOC_GLOBS, INSTRUCTION_GLOBS } from '../../lib/file-kinds.ts';
import { listSome } from '../../lib/format.ts';
import { bullets } from '../../lib/markdown.ts';
import { matcher, pathsOf } from '../../lib/writable-paths.ts';
import { epicFileName } from '../../trackers/epic-plan.ts';
import { callAgent } from '../shared/call.ts';
import { evidenceBrief } from '../shared/review-wave.ts';
import { commitFiles, grant, union } from '../shared/work.ts';
import { dispose, numberRisks } from './decisions.ts';
import { qaDocument, releaseDocument } from './documents.ts';
import { briefOf, type Feature, findingsOnDocs, foldsGates, isDue } from './feature.ts';
import type { PhaseGate } from './gate-content.ts';
import { passGate } from './gate.ts';
import { approveDocument } from './phase.ts';
import { finishRole, moveReports, recordReview } from './progress.ts';
import { isReviewed } from './review-loop.ts';

const theChange = ({ reviewBase, work }: Feature) => ({
  title: 'The change',
  diff: { from: reviewBase, to: work.head },
});
const changeBrief = (feature: Feature) => [evidenceBrief(feature.work.proof), theChange(feature)];

/** Documents change no behaviour, so the review still stands for a commit that only adds them. */
function keepReviewed(feature: Feature, before: string, changed: string[] = []): void {
  if (feature.reviewed !== before) return;
  recordReview(feature, { reviewed: feature.work.head });
  if (foldsGates(feature)) moveReports(feature, before, changed);
}

/** Where the result's gate is still to come, it shows the delivery too. */
type Showing = Pick<PhaseGate, 'shownAt' | 'isAboutDocument'>;

async function qaPlan(run: Run, feature: Feature, showing: Showing): Promise<void> {
  const { work, qaDirectory } = feature;
  const uncovered = feature.review['test-verifier']?.result.uncovered ?? [];
  const epic = feature.pipeline.epic ?? feature.input.issue?.epic;
  const epicFile = epic && epicFileName(epic);
  const path = qaDirectory && `${qaDirectory}/${epicFile || run.id}.md`;
  const { text } = await approveDocument(run, feature, {
    role: 'qa-plan',
    after: 'qa-plan',
    task: 'qa-plan',
    file: '05b-qa-plan.md',
    brief: () => [
      ...briefOf(feature, 'requirements'),
      {
        title: 'Code that no test covers',
        text: uncovered.map(({ file, lines, reason }) => `${file}:${lines} ${reason}`).join('\n'),
      },
      ...changeBrief(feature),
    ],
    document: (draft) => qaDocument(draft, path ? 'file' : 'none'),
    gate: ({ result }) => ({
      id: 'qa-plan',
      title: 'QA plan',
      ...showing,
      decided: [
        `QA plan: ${result.summary}`,
        ...(showing.shownAt ? [] : result.cases.map(({ title }, index) => `QA-${index + 1} ${title}`)),
        ...(path ? [`It is committed as ${path}.`] : []),
      ],
    }),
  });
  if (!path) return;
  const before = work.head;
  const issue = feature.input.issue?.reference ?? run.id;
  const whole = epicFile
    ? await run.step('epic', 'epic-qa-plan', { commit: before, path, epic, issue, plan: text })
    : text;
  grant(work, { paths: [path] });
  await commitFiles(run, work, 'Add the QA plan', { [path]: `${whole}\n` });
  keepReviewed(feature, before);
}

async function releasePlan(run: Run, feature: Feature, showing: Showing): Promise<void> {
  const blockers = ({ scope_gaps, risks }: TaskResult<'release-plan'>) => [
    ...openOnes(feature.ledger.constraints).map(({ id, text }) => `open constraint ${id}: ${text}`),
    ...(risks.some(({ impact }) => impact === 'critical') ? ['a critical risk'] : []),
    ...scope_gaps.map((gap) => `scope gap: ${gap}`),
  ];
  await approveDocument(run, feature, {
    role: 'release-planner',
    after: 'release-planner',
    task: 'release-plan',
    file: '06-deployment-plan.md',
    brief: () => [...briefOf(feature, 'context', 'architecture'), ...changeBrief(feature)],
    absorb: ({ constraints_met }) => resolveConstraints(feature.ledger, constraints_met, 'release-planner', []),
    document: (draft) => releaseDocument(draft, blockers(draft.result)),
    gate: ({ result }) => ({
      id: 'release-plan',
      title: 'Release plan',
      ...showing,
      decided: [`Release plan: ${result.summary}`, `Rollback: ${result.rollback}`],
      attention: blockers(result).map((blocker) => `The release is blocked by ${blocker}`),
      clear: blockers(result).length === 0,
    }),
  });
}

const DOCUMENTATION_FILE = '06b-documentation.md';
const isDocPath = matcher(DOC_GLOBS);

function documentationDocument(result: TaskResult<'documentation'>, rows: Row[], touched: string[]): string {
  const status = rows.some(({ impact }) => impact !== 'low') ? 'needs_input' : 'ready';
  return renderArtifact({
    head: { phase: 'documentation', status, findings_summary: tally(rows) },
    what: result.summary,
    decision: status,
    rows,
    body: {
      'Docs Touched': bullets(touched),
      'README Changes': result.readme,
      'API Reference': result.api_reference,
      'CHANGELOG Entry': result.changelog,
      'Documentation Gaps': rowTable(rows),
    },
  });
}

/** The one delivery role that writes. Its gate shows the docs' own diff. */
async function documentation(run: Run, feature: Feature, showing: Showing): Promise<void> {
  const { work } = feature;
  const first = work.head;
  const brief = [
    ...briefOf(feature, 'requirements', 'architecture'),
    theChange(feature),
    { title: 'What the reviewers found in the docs', text: findingsOnDocs(feature).map(describeRow).join('\n') },
  ];
  const paths = { allow: DOC_GLOBS, deny: INSTRUCTION_GLOBS };
  let touched: string[] = [];
  for (let redoneFor: string | undefined; ; ) {
    const before = work.head;
    const { result, changes, snapshot } = await callAgent(
      run,
      { role: 'documentation', task: 'documentation', commit: before, paths, brief },
      work,
    );
    const since = await run.step(run.next('changes'), 'changes', { from: before, to: work.head });
    if (since.every(({ path }) => isDocPath(path))) keepReviewed(feature, before, pathsOf(since));
    touched = union(touched, pathsOf(changes));
    grant(work, { paths: touched });
    const rows = numberRisks(feature, result.gaps);
    await run.step(run.next('artifacts'), 'artifacts', {
      texts: { [DOCUMENTATION_FILE]: documentationDocument(result, rows, touched) },
    });
    const verdict = await passGate(run, feature, 'documentation', () => ({
      id: 'documentation',
      title: 'Documentation',
      redoneFor,
      ...showing,
      decided: [`Docs: ${result.summary} (${listSome(touched) || 'no file changed'})`],
      changed: redoneFor ? [`documentation: ${result.reply || result.summary}`] : [],
      rows,
      artifacts: [DOCUMENTATION_FILE],
      diff: snapshot && { from: first, to: snapshot.commit, tree: snapshot.tree },
    }));
    if (!verdict.feedback) return dispose(run, feature, 'documentation', rows, verdict, [DOCUMENTATION_FILE]);
    brief.push(
      { title: 'The gaps that you named', text: rows.map(describeRow).join('\n') },
      { person: verdict.feedback },
    );
    redoneFor = verdict.feedback;
  }
}

const DELIVERY = [
  ['qa-plan', 'qa-plan', qaPlan],
  ['release-planner', 'release-plan', releasePlan],
  ['documentation', 'documentation', documentation],
] as const;

const nextDelivery = (feature: Feature) => DELIVERY.find(([role]) => isDue(feature, role));

/** Whether the review and every delivery role are done for the work's last commit. */
export const isDelivered = (feature: Feature): boolean => isReviewed(feature) && !nextDelivery(feature);

/** The QA plan, the release plan and the docs, as far as they are due. It stops early if the code needs a new review. */
export async function deliver(run: Run, feature: Feature, shownAt?: 'review'): Promise<void> {
  for (let next = nextDelivery(feature); next && isReviewed(feature); next = nextDelivery(feature)) {
    const [role, phase, perform] = next;
    await perform(run.scope(run.next(phase)), feature, { shownAt, isAboutDocument: true });
    finishRole(feature, role);
  }
}
