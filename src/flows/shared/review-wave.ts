import type { Proof } from '../../proof/types.ts';
import type { Section } from '../../contracts/brief.ts';
import { describeCheck, describeEvidence, describeFinding } from '../../proof/describe.ts';
import {
  describeRow,
  gapsIn,
  REVIEWERS,
  type Review,
  type Reviewer,
  type ReviewerReport,
  type ReviewResult,
  type ReviewRow,
} from '../../contracts/review.ts';
import { type Risk, toRows } from '../../engine/rows.ts';
import type { AgentInput } from '../../steps/agent/types.ts';
import type { Run } from '../../engine/flow.ts';
import { callAgent } from './call.ts';
import { reviewDocument } from './review-documents.ts';

export interface ReviewSubject {
  base: string;
  commit: string;
  /** What the change is for. */
  brief: Section[];
  proof?: Proof;
  /** Where only a part of the change is to be read. */
  paths?: string[];
}

export function evidenceBrief(proof: Proof | undefined): Section {
  const { checks = [], criteria = [], findings = [], notes = [] } = proof ?? {};
  const lines = [
    ...checks.map(describeCheck),
    ...criteria.map(describeEvidence),
    ...findings.map(describeFinding),
    ...notes,
  ];
  return { title: 'What the engine ran and saw', text: lines.join('\n') };
}

function changeBrief({ base, commit, paths }: ReviewSubject, earlier: Report | undefined): Section[] {
  if (!earlier) return [{ title: 'The change', diff: { from: base, to: commit, paths } }];
  return [
    {
      say: 'This is a recheck. Report each earlier finding that still stands, and anything wrong in what changed since. Nothing else.',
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
  'tier' | 'worktree'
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
  const findings: (Risk & { misplaced?: boolean })[] = result.findings.map((finding, index) =>
    exists[index]
      ? finding
      : { ...finding, misplaced: true, description: `[no such file or line] ${finding.description}` },
  );
  const rowsSoFar = earlier?.rowsSoFar ?? 0;
  const rows = toRows(findings.concat(gapsIn(result)), prefix, rowsSoFar + 1).map((row) =>
    row.misplaced ? { ...row, reviewer, recommended: 'escalate' as const } : { ...row, reviewer },
  );
  return { commit, pass: (earlier?.pass ?? 0) + 1, result, rows, rowsSoFar: rowsSoFar + rows.length };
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
  const reports = await Promise.all(
    reviewers.map(async (role) => {
      const { task, prefix } = REVIEWERS[role];
      return [role, await reviewBy(wave.scope(role), { role, task, prefix }, subject, earlier[role])] as const;
    }),
  );
  const texts = reports.map(([reviewer, report]) => [
    REVIEWERS[reviewer].file,
    reviewDocument(reviewer, report, subject.proof),
  ]);
  await wave.step('artifacts', 'artifacts', { texts: Object.fromEntries(texts) });
  return { ...earlier, ...Object.fromEntries(reports) };
}
