import type { Change } from '../change/change.ts';
import type { Draft } from '../findings.ts';
import type { ProofContext, ProofRequest } from '../types.ts';
import { type Reading, readSyntax } from './reading.ts';
import { judgeChange, judgeCode } from './rule.ts';
import { RULES } from './rules.ts';
import { outOfScope } from './scope.ts';
import { secretsIn } from './secrets.ts';

export { changedExpectations } from './runs/expectations.ts';
export { auditRuns } from './runs/index.ts';

/** The audits that only read the change. */
export async function auditText(
  { repo }: Pick<ProofContext, 'repo'>,
  change: Change,
  { allow, mayChangeTests = [] }: Partial<Pick<ProofRequest, 'allow' | 'mayChangeTests'>>,
): Promise<{ reading: Reading; drafts: Draft[] }> {
  const drafts: Draft[] = [];
  const reading = await readSyntax(change, (edit) => drafts.push(...RULES.flatMap((rule) => judgeCode(rule, edit))));
  for (const rule of RULES) drafts.push(...(await judgeChange(rule, { ...change, repo, reading, mayChangeTests })));
  return { reading, drafts: [...drafts, ...outOfScope(change, allow), ...(await secretsIn(change, repo))] };
}
