import type { CheckResult, CriterionEvidence } from '../engine/evidence.ts';
import type { Baseline, Finding, Proof } from './types.ts';
import { placeOf } from '../engine/rows.ts';

/** The checks that make a proof fail. Empty where every failure was waived. */
export const failedChecks = (proof: Proof): CheckResult[] =>
  proof.state === 'failed' ? proof.checks.filter(({ passed }) => !passed) : [];

/** What can be waived: the tests that fail, or a check's name where it names none. */
export const failuresIn = ({ checks }: Baseline): string[] =>
  checks.flatMap(({ passed, failing, name }) => (passed ? [] : failing.length > 0 ? failing : name));

export const describeCheck = (check: CheckResult): string =>
  `${check.passed ? '✓' : '✗'} ${check.command}: ${outcomeOf(check)}`;

export function outcomeOf({ passed, tests, timedOut, coverage, partial, passedBefore }: CheckResult): string {
  const counts = Object.entries(tests ?? {}).flatMap(([status, count]) => (count > 0 ? `${count} ${status}` : []));
  const outcome = timedOut ? 'timed out' : counts.join(', ') || (passed ? 'passed' : 'failed');
  const covered = coverage === undefined ? '' : `, ${coverage}% of lines covered`;
  return `${outcome}${covered}${partial ? ' (related tests only)' : ''}${passedBefore ? ' (as it did before any work)' : ''}`;
}

export function describeFinding(finding: Finding): string {
  return `${finding.kind}${finding.file ? ` at ${placeOf(finding)}` : ''}: ${finding.evidence}`;
}

export function describeEvidence({ id, text, state, results }: CriterionEvidence): string {
  const tests = results.map(({ test, without, with: after }) => {
    const now = { passed: 'passes', failed: 'fails', missing: 'did not run' }[after];
    return `${test} (${now}${{ failed: '; fails without the change', passed: '; passed before too', 'not-run': '' }[without]})`;
  });
  return [`${id} ${state}`, [text, tests.join('; ')].filter(Boolean).join(' — ')].filter(Boolean).join(': ');
}
