import type { TaskResult } from './results.ts';
import { isSerious, type Risk, type Row } from '../engine/rows.ts';
import { isTestPath } from '../lib/test-paths.ts';

export const REVIEWERS = {
  'code-reviewer': { task: 'review', file: '04-review.md', prefix: 'I' },
  'security-reviewer': { task: 'security-review', file: '04b-security-review.md', prefix: 'F' },
  'test-verifier': { task: 'test-verification', file: '05-test-verification.md', prefix: 'T' },
} as const;
export type Reviewer = keyof typeof REVIEWERS;
export const REVIEWER_ROLES = Object.keys(REVIEWERS) as Reviewer[];

export type ReviewResult = TaskResult<'review'> &
  Partial<TaskResult<'security-review'> & TaskResult<'test-verification'>>;

export interface ReviewRow extends Row {
  reviewer: Reviewer;
  /** Its file or line does not exist. It goes to the person, and never to an automatic fix. */
  misplaced?: boolean;
}

/** What one reviewer last said, and of which commit. */
export interface ReviewerReport {
  commit: string;
  pass: number;
  result: ReviewResult;
  /** Those that nobody has disposed of. */
  rows: ReviewRow[];
  /** Row ids are never used twice. */
  rowsSoFar: number;
  /** From its earlier passes: the rows that are closed, and what it said. */
  history?: { rows: Row[]; results: { summary: string; checked: string }[] };
}

export type Review = Partial<Record<Reviewer, ReviewerReport>>;

export const rowsOf = (review: Review): ReviewRow[] =>
  REVIEWER_ROLES.flatMap((reviewer) => review[reviewer]?.rows ?? []);

/** What the auto-fix loop works on. Security findings are always a person's to decide. */
export const blockingIn = (review: Review): ReviewRow[] =>
  rowsOf(review).filter(
    (row) =>
      (isSerious(row) || row.reproduced) && !row.dispute && row.reviewer !== 'security-reviewer' && !row.misplaced,
  );

/** The rows that a result holds besides its findings. */
export function gapsIn({ unenforced = [], gaps = [] }: ReviewResult): Risk[] {
  return [
    ...unenforced.map((control) => ({ description: `Not enforced: ${control}`, fix: 'Enforce it as designed.' })),
    ...gaps.map(({ criterion, missing }) => ({
      description: `${criterion} is not fully tested: ${missing}`,
      fix: 'Add that test.',
    })),
  ].map((risk) => ({ ...risk, impact: 'high' }));
}

/** Whether a reviewer must look again, given the paths that changed since it looked and the rows that were to be fixed. */
export function mustRecheck(
  reviewer: Reviewer,
  report: ReviewerReport,
  changed: string[],
  fixed: ReviewRow[],
): boolean {
  if (changed.length === 0) return false;
  if (fixed.some((row) => row.reviewer === reviewer)) return true;
  if (reviewer === 'security-reviewer') return report.result.findings.some(({ file }) => changed.includes(file));
  return changed.some((path) => isTestPath(path) === (reviewer === 'test-verifier'));
}

export function describeRow({ id, impact, file, line, description, fix }: Row): string {
  return `${id} ${impact}${file ? ` ${file}:${line}` : ''}: ${description}${fix ? ` Fix: ${fix}` : ''}`;
}
