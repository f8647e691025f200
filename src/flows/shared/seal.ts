import type { Outcome, Run } from '../../engine/flow.ts';
import { plural } from '../../lib/format.ts';
import { bullets } from '../../lib/markdown.ts';
import { describeCheck } from '../../proof/describe.ts';
import type { ChangeMessage } from '../../steps/hand-over/message.ts';
import type { SealInput } from '../../steps/proof.ts';
import { summariseGap } from '../../proof/gaps/describe.ts';
import { missingLines, unshown } from './missing.ts';
import { isSound, termsOf } from './prove.ts';
import { gateOn, recordProof, setHead, takePersonsEdits, type Work } from './work.ts';

/** Whether the whole suite has passed on the work's last commit. */
export const isFullyProven = (work: Work): boolean =>
  work.proof?.commit === work.head && work.proof.scope === 'full' && isSound(work);

/**
 * The last look before sealing: takes in a person's edits, and compares the plan and what was written with the diff.
 * A person decides on each difference that no gate has shown. The work may have moved afterwards.
 */
export async function accountForWork(
  run: Run,
  work: Work,
  planned: string[],
  rework?: (request: string) => Promise<unknown>,
): Promise<void> {
  const { head } = work;
  await takePersonsEdits(run, work, planned);
  while (work.head === head && unshown(work).length > 0) {
    const missing = unshown(work).map(({ text }) => text);
    const { choice, text = '' } = await gateOn(run, work, {
      id: 'missing',
      title: 'Some work is not on the branch',
      choices: {
        approve: 'finish with what the worktree holds now',
        ...(rework && { changes: 'tell the implementer what to do about it' }),
      },
    });
    if (choice === 'changes') await rework?.([text, ...missing].join('\n'));
  }
}

async function commitResult(run: Run, first: SealInput): Promise<string> {
  for (let input = first; ; ) {
    const { commit, refused } = await run.step(run.next('seal'), 'seal', input);
    if (!refused) return commit;
    const { choice, text } = await run.gate({
      id: 'commit-message',
      title: 'Your commit-msg hook refuses the message',
      decided: [refused.subject],
      attention: [refused.why],
      choices: { approve: 'try again', changes: 'give the subject yourself', skip: 'commit without the hook' },
    });
    if (choice === 'skip') input = { ...input, skipsHook: true };
    if (choice === 'changes') input = { ...input, message: { ...input.message, typed: text } };
  }
}

/** Ends a flow that wrote code: puts the receipt on the branch, and says what was proven. */
export async function seal(run: Run, work: Work, message?: ChangeMessage): Promise<Outcome> {
  const { base, head, proof, ownsHead } = work;
  if (!proof || !isFullyProven(work)) throw new Error('Only work with a full, sound proof may be sealed.');
  const criteriaList = bullets(work.criteria.flatMap(({ kind, text }) => (kind === 'kept' ? [] : text)));
  const waivers = work.waivers.filter(({ finding }) => proof.findings.some(({ id }) => id === finding.id));
  const commit = await commitResult(run, {
    base,
    commit: head,
    proof,
    terms: termsOf(work),
    waivers,
    append: !ownsHead,
    message: { ...message, body: [message?.body, criteriaList].filter(Boolean).join('\n\n') },
  });
  setHead(work, commit, false);
  recordProof(work, proof, commit);
  // An `old-failure` finding is one of the earlier failures, which have their own line.
  const waived = waivers.filter(({ finding }) => finding.kind !== 'old-failure').length;
  const counted = (state: string, noun: string) => {
    const count = proof.criteria.filter((criterion) => criterion.state === state).length;
    return count > 0 ? `${count} of ${proof.criteria.length} criteria ${noun}` : [];
  };
  return {
    result: proof.state === 'passed' ? 'verified' : 'unverified',
    lines: [
      proof.checks.map(describeCheck),
      counted('proven', 'proven by tests'),
      counted('manual', 'left for a person to check'),
      counted('unproven', 'not proven by a test'),
      waived > 0 ? `${plural(waived, 'finding')} waived` : [],
      work.waivedFailures.length > 0 ? `${plural(work.waivedFailures.length, 'earlier failure')} waived` : [],
      (proof.gaps ?? []).map(summariseGap),
      proof.flaky.map((test) => `Flaky: ${test}`),
      proof.notes,
      missingLines(work),
      work.notes,
    ].flat(),
  };
}
