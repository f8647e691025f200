import type { SettledRow } from '../../artifacts/report.ts';
import { describeExpectation, describeGap } from '../../proof/gaps/describe.ts';
import type { Section } from '../../contracts/brief.ts';
import {
  describeRow,
  gapsIn,
  type Review,
  type Reviewer,
  type ReviewerReport,
  REVIEWERS,
  type ReviewResult,
  type ReviewRow,
} from '../../contracts/review.ts';
import type { Run } from '../../engine/flow.ts';
import { type Risk, toRows } from '../../engine/rows.ts';
import { describeCheck, describeEvidence, describeFinding } from '../../proof/describe.ts';
import type { Proof } from '../../proof/types.ts';
import type { AgentInput } from '../../steps/agent/types.ts';
import { callAgent } from './call.ts';
import { reproduceFindings, standsByItself } from './reproduced.ts';
import { reviewDocument } from './review-documents.ts';

export interface ReviewSubject {
  base: string;
  commit: string;
  /** What the change is for. */
  brief: Section[];
  proof?: Proof;
  /** Where only a part of the change is to be read. */
  paths?: string[];
  /** The findings that the person has settled. Where it is given, those are not raised again, and the others keep their ids. */
  settled?: SettledRow[];
}

export function evidenceBrief(proof: Proof | undefined): Section {
  const { checks = [], criteria = [], findings = [], gaps = [], expectations = [], notes = [] } = proof ?? {};
  const lines = [
    ...checks.map(describeCheck),
    // The brief has each criterion's text already.
    ...criteria.map((criterion) => describeEvidence({ ...criterion, text: '' })),
    ...findings.map(describeFinding),
    ...(gaps.length > 0
      ? []
      : [proof?.gaps ? 'The engine found no gap in the tests.' : 'The engine did not look for gaps in the tests.']),
    ...gaps.map((gap) => `Gap: ${describeGap(gap).replaceAll('\n', ' | ')}`),
    ...expectations.map((changed) => `Changed expectation: ${describeExpectation(changed)}`),
    ...notes,
  ];
  return { title: 'What the engine ran and saw', text: lines.join('\n'), isList: true };
}

function changeBrief({ base, commit, paths }: ReviewSubject, earlier: Report | undefined): Section[] {
  if (!earlier) return [{ title: 'The change', diff: { from: base, to: commit, paths } }];
  return [
    {
      say: 'This is a recheck. Report each earlier finding that still stands (low ones may have been left for the person), and anything wrong in what changed since. Nothing else.',
    },
    { title: 'Your earlier findings', text: earlier.rows.map(describeRow).join('\n') },
    { title: 'What changed since you looked', diff: { from: earlier.commit, to: commit } },
  ];
}

export type Report<Role = string> = Omit<ReviewerReport, 'rows'> & {
  rows: (Omit<ReviewRow, 'reviewer'> & { reviewer: Role })[];
};

/** Who reviews, and what its rows' ids start with. */
type Reader<Role> = { role: Role; task: (typeof REVIEWERS)[Reviewer]['task']; prefix: string } & Pick<
  AgentInput,
  'tier' | 'worktree' | 'sharesBrief'
>;

/** Calls one reviewer, and turns its findings into rows. */
export async function reviewBy<Role extends string>(
  run: Run,
  { prefix, ...reader }: Reader<Role>,
  subject: ReviewSubject,
  earlier?: Report,
): Promise<Report<Role>> {
  const { commit } = subject;
  const reviewer = reader.role;
  const brief = [...subject.brief, evidenceBrief(subject.proof), ...changeBrief(subject, earlier)];
  const result: ReviewResult = (await callAgent(run, { ...reader, commit, brief })).result;
  const places = result.findings.map(({ file, line }) => ({ file, line }));
  const exists =
    places.length > 0 ? await run.step(run.next('locate'), 'locate', { commit, base: subject.base, places }) : [];
  const open = earlier?.rows.filter(standsByItself) ?? [];
  const isOpen = ({ id, file, description }: Risk & { id?: string }) =>
    open.some((row) => row.id === id || (row.file === file && row.description.startsWith(description)));
  const tried = await reproduceFindings(
    run,
    commit,
    result.findings.map((finding) => (isOpen(finding) ? { ...finding, test: undefined } : finding)),
  );
  const findings: (Risk & { id?: string; misplaced?: boolean })[] = tried.map((finding, index) =>
    exists[index]
      ? finding
      : { ...finding, misplaced: true, description: `[no such file or line] ${finding.description}` },
  );
  const isSame = (a: Risk, b: Risk) => a.description === b.description && a.file === b.file;
  const fresh = findings
    .concat(gapsIn(result))
    .filter((risk) => !isOpen(risk) && !subject.settled?.some((row) => isSame(row, risk)));
  const standing = new Set(subject.settled && earlier?.rows);
  let rowsSoFar = earlier?.rowsSoFar ?? 0;
  const raised = toRows(fresh.map(({ id, ...risk }) => ({ ...risk, earlierId: id }))).map(({ earlierId, ...row }) => {
    const same = [...standing].find((old) => old.id === earlierId || isSame(old, row));
    if (same) standing.delete(same);
    const id = same?.id ?? `${prefix}${++rowsSoFar}`;
    return { ...row, id, reviewer, recommended: row.misplaced ? ('escalate' as const) : row.recommended };
  });
  const rows = [...open.map((row) => ({ ...row, reviewer })), ...raised];
  const history = earlier && {
    rows: [...(earlier.history?.rows ?? []), ...earlier.rows].filter(({ id }) => !rows.some((row) => row.id === id)),
    results: [
      ...(earlier.history?.results ?? []),
      { summary: earlier.result.summary, checked: earlier.result.checked },
    ],
  };
  return { commit, pass: (earlier?.pass ?? 0) + 1, result, rows, rowsSoFar, history };
}

/** Runs reviewers at once, and writes their artifacts. One that has looked before sees only what changed since. */
export async function reviewWave(
  run: Run,
  subject: ReviewSubject,
  reviewers: Reviewer[],
  earlier: Review = {},
): Promise<Review> {
  if (reviewers.length === 0) return earlier;
  const wave = run.scope(run.next('wave'));
  const sharesBrief = reviewers.filter((role) => !earlier[role]).length > 1;
  const reports = await Promise.all(
    reviewers.map(async (role) => {
      const { task, prefix } = REVIEWERS[role];
      return [
        role,
        await reviewBy(wave.scope(role), { role, task, prefix, sharesBrief }, subject, earlier[role]),
      ] as const;
    }),
  );
  const texts = reports.map(([reviewer, report]) => [
    REVIEWERS[reviewer].file,
    reviewDocument(reviewer, report, subject.proof, subject.settled),
  ]);
  await wave.step('artifacts', 'artifacts', { texts: Object.fromEntries(texts) });
  return { ...earlier, ...Object.fromEntries(reports) };
}
