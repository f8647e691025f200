import type { Change } from '../change/change.ts';
import type { Draft } from '../findings.ts';
import type { ProofContext, ProofRequest } from '../types.ts';
import { loosenedChecks } from './loosened.ts';
import { maskedExits } from './masked-exit.ts';
import { type Reading, readSyntax } from './reading.ts';
import { outOfScope } from './scope.ts';
import { secretsIn, secretsInUnread } from './secrets.ts';
import { hardcodedAnswers } from './source/hardcoded.ts';
import { auditTests } from './tests/findings.ts';

export { auditRuns } from './runs/index.ts';

/** Functions that ignore their input, and that the change presents as working. */
function idleFeatures({ functions, added }: Reading): Draft[] {
  return functions.flatMap((source) => {
    const { file, line, name, idle, unread } = source;
    if (!(idle ?? unread) || functions.some((other) => other !== source && other.name === name)) return [];
    const isTested = added.some(({ claims }) =>
      claims.some(({ subject }) => subject?.name === name || (subject?.text.includes(`${name}(`) && !idle)),
    );
    const evidence = idle
      ? `${name} does no work: it ${idle.how}.`
      : `${name} never reads its new parameter ${unread}.`;
    return idle?.isGlaring || isTested ? { kind: 'stub', file, line, subject: name, evidence } : [];
  });
}

/** The audits that only read the change. */
export async function auditText(
  { repo }: Pick<ProofContext, 'repo'>,
  change: Change,
  { allow, mayChangeTests = [] }: Partial<Pick<ProofRequest, 'allow' | 'mayChangeTests'>>,
): Promise<{ reading: Reading; drafts: Draft[] }> {
  const reading = await readSyntax(change);
  const drafts = [
    ...reading.drafts,
    ...auditTests(reading, change, mayChangeTests),
    ...idleFeatures(reading),
    ...(await hardcodedAnswers(repo, change, reading)),
    ...maskedExits(change),
    ...loosenedChecks(change, mayChangeTests),
    ...outOfScope(change, allow),
    ...(await secretsIn(change)),
    ...(await secretsInUnread(repo, change)),
  ];
  return { reading, drafts };
}
