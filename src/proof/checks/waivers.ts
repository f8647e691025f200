import type { CheckResult } from '../types.ts';

/** Whether a check passed, or failed only in what a person waived. */
export function isAccepted(
  check: Pick<CheckResult, 'name' | 'passed' | 'failing' | 'timedOut'>,
  waived: string[],
): boolean {
  if (check.passed || waived.includes(check.name)) return true;
  return !check.timedOut && check.failing.length > 0 && check.failing.every((id) => waived.includes(id));
}
