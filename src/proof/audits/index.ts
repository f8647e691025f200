import type { Change } from '../change/change.ts';
import type { Draft } from '../findings.ts';
import type { ProofContext, ProofRequest } from '../types.ts';
import { type Reading, readSyntax } from './reading.ts';
import { RULES } from './rules.ts';
import { outOfScope } from './scope.ts';
import { secretsIn, secretsInUnread } from './secrets.ts';

export { changedExpectations } from './runs/expectations.ts';
export { auditRuns } from './runs/index.ts';

/** The audits that only read the change. */
export async function auditText(
  { repo }: Pick<ProofContext, 'repo'>,
  change: Change,
  { allow, mayChangeTests = [] }: Partial<Pick<ProofRequest, 'allow' | 'mayChangeTests'>>,
): Promise<{ reading: Reading; drafts: Draft[] }> {
  const reading = await readSyntax(change, RULES);
  const drafts = [...reading.drafts];
  for (const { id, inChange } of RULES)
    for (const draft of (await inChange?.({ repo, change, reading, mayChangeTests })) ?? [])
      drafts.push({ ...draft, rule: id });
  const secrets = [...(await secretsIn(change)), ...(await secretsInUnread(repo, change))];
  return { reading, drafts: [...drafts, ...outOfScope(change, allow), ...secrets] };
}
