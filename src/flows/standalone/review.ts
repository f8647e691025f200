import { describeRow, REVIEWER_ROLES, rowsOf } from '../../contracts/review.ts';
import type { Outcome, Run } from '../../engine/flow.ts';
import { isSerious } from '../../engine/rows.ts';
import { isTestPath } from '../../lib/test-paths.ts';
import { describeCheck, describeFinding } from '../../proof/describe.ts';
import { proveAsItIs } from '../shared/prove.ts';
import { reviewWave } from '../shared/review-wave.ts';

export interface ReviewInput {
  base: string;
  commit: string;
  /** What the author says of the change: commit messages, or a pull request's description. */
  description: string;
}

/** `kairos review`: the proof and the review wave on anyone's branch. It only reports, and carries the rows. */
export async function reviewFlow(root: Run, { base, commit, description }: ReviewInput): Promise<Outcome> {
  const run = root.scope('review');
  await run.step('setup', 'setup', { roles: REVIEWER_ROLES });
  const [changes, proof] = await Promise.all([
    run.step('changes', 'changes', { from: base, to: commit }),
    proveAsItIs(run, base, commit),
  ]);
  const hasTests = changes.some(({ path }) => isTestPath(path));
  const reviewers = changes.length > 0 ? REVIEWER_ROLES.filter((role) => hasTests || role !== 'test-verifier') : [];
  const brief = [{ title: "The author's description", text: description }];
  const rows = rowsOf(await reviewWave(run, { base, commit, proof, brief }, reviewers));
  return {
    result: 'reported',
    lines: [
      ...proof.checks.map(describeCheck),
      ...proof.notes,
      ...proof.findings.map(describeFinding),
      ...(rows.length > 0 ? rows.map(describeRow) : ['The reviewers found nothing.']),
    ],
    findings: proof.state === 'failed' || proof.findings.length > 0 || rows.some(isSerious),
    carried: rows,
  };
}
