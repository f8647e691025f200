import type { Section } from '../../contracts/brief.ts';
import type { Run } from '../../engine/flow.ts';
import type { Risk, Row } from '../../engine/rows.ts';
import type { ReviewersTest } from '../../proof/reproduce.ts';
import { commitFiles, recordTouched, type Work } from './work.ts';

// A reviewer may show a finding with a test. The engine runs it, and from then on that test, and not the reviewer,
// says whether the finding stands.

/** Runs the tests that findings carry, and writes into each finding what came of it. */
export async function reproduceFindings<T extends Risk & { test?: ReviewersTest }>(
  run: Run,
  commit: string,
  findings: T[],
): Promise<Omit<T, 'test'>[]> {
  const results = [];
  for (const { test, ...finding } of findings) {
    const tried = test && (await run.step(run.next('reproduce'), 'reproduce', { commit, test, isNew: true }));
    if (!test || !tried) results.push(finding);
    else if (tried.outcome === 'fails')
      results.push({
        ...finding,
        description: `${finding.description} [Reproduced: ${test.path} fails.]`,
        reproduced: { ...test, failure: tried.why },
      });
    else {
      const why = tried.outcome === 'passes' ? 'its test passes' : tried.why;
      results.push({ ...finding, description: `${finding.description} [Not reproduced: ${why}.]` });
    }
  }
  return results;
}

/** Whether a row's test still fails, or its dispute is still for the person to decide. */
export const standsByItself = ({ reproduced, dispute }: Row): boolean =>
  reproduced ? !reproduced.passes : dispute !== undefined;

export function reviewersTestsBrief(rows: Row[]): Section[] {
  const tests = rows.flatMap(({ id, reproduced }) =>
    reproduced && !reproduced.passes
      ? [
          { title: `The test of ${id}, ${reproduced.path}`, text: reproduced.content },
          { title: `How the test of ${id} fails`, text: reproduced.failure },
        ]
      : [],
  );
  const say =
    'These tests are not in the worktree: write one to its path to run it. The engine adds each to the branch once it passes. If one expects something that the request does not, leave the code as it is and say why under `disputes`.';
  return tests.length > 0 ? [...tests, { say }] : [];
}

/** After a fix: records the writer's disputes, and commits each reviewer's test that now passes. */
export async function settleFindings(
  run: Run,
  work: Work,
  rows: Row[],
  disputes: { id: string; reason: string }[] = [],
): Promise<void> {
  for (const row of rows) {
    const { reproduced } = row;
    const test = reproduced && !reproduced.passes && { path: reproduced.path, content: reproduced.content };
    const tried =
      test && (await run.step(run.next('reproduce'), 'reproduce', { commit: work.head, test, isNew: false }));
    if (test && tried && tried.outcome === 'passes') {
      const { path, isCommitted } = tried.placed ?? { path: test.path, isCommitted: false };
      if (!isCommitted) {
        recordTouched(work, [path]);
        await commitFiles(run, work, 'Add a test from the review', { [path]: test.content });
      }
      reproduced.passes = true;
      continue;
    }
    const dispute = disputes.find(({ id }) => id.trim().toUpperCase() === row.id)?.reason;
    if (dispute && !row.dispute)
      Object.assign(row, {
        dispute,
        description: `${row.description} [The implementer disputes it: ${dispute}]`,
        recommended: 'escalate',
      });
  }
}
