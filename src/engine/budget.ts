import { formatDollars, plural } from '../lib/format.ts';
import { typedCap } from './answer.ts';
import { ask, type Asking } from './ask.ts';
import type { Session } from './session.ts';
import { spendOf, UNREPORTED_CALL_DOLLARS } from './spend.ts';

export const BATCH_GATE = 'batch-budget';

const capOf = ({ record, settings }: Session) => record.budgetUsd ?? settings.get('budget');
const spentOf = ({ record }: Session) => spendOf(record);
const withinOwnCap = (session: Session, moreUsd = 0) => spentOf(session) + moreUsd < capOf(session);

/** The batch's figures, if it is at its cap and no person has let this run past that. */
function spentBatch(session: Session, moreUsd = 0): { capUsd: number; spentUsd: number } | undefined {
  const shared = session.sharedCap();
  if (!shared || session.record.answers.some(({ gate }) => gate === BATCH_GATE)) return undefined;
  const spentUsd = shared.othersUsd + spentOf(session) + moreUsd;
  return spentUsd < shared.capUsd ? undefined : { capUsd: shared.capUsd, spentUsd };
}

export const withinBudget = (session: Session, unreportedUsd = 0): boolean =>
  withinOwnCap(session, unreportedUsd) && !spentBatch(session, unreportedUsd);

/** Resolves once a person has raised the cap above what is spent. */
export async function raiseBudget(session: Session, asking: Asking): Promise<void> {
  const batch = spentBatch(session);
  if (batch) {
    await ask(session, asking, `${BATCH_GATE}-gate`, {
      id: BATCH_GATE,
      title: "The batch's spending cap is reached",
      attention: [
        `Its runs have used ${formatDollars(batch.spentUsd)} of ${formatDollars(batch.capUsd)}.`,
        'To raise the cap for all of them, give the same kairos batch command a higher --budget.',
      ],
      choices: { approve: `let this one run go on, up to its own cap of ${formatDollars(capOf(session))}` },
    });
  }
  while (!withinOwnCap(session)) {
    const offer = Math.max(capOf(session), spentOf(session)) + capOf(session);
    const { unpricedTokens, unreportedCalls } = session.record;
    const unreported = `${plural(unreportedCalls, 'call')} with no figures, at ${formatDollars(UNREPORTED_CALL_DOLLARS)} each`;
    const answer = await ask(session, asking, 'budget-gate', {
      id: 'budget',
      title: 'Spending cap reached',
      attention: [
        `This run has used ${formatDollars(spentOf(session))} of its ${formatDollars(capOf(session))} cap.`,
        ...(unpricedTokens > 0 ? [`That counts ${unpricedTokens} tokens of unknown cost.`] : []),
        ...(unreportedCalls > 0 ? [`That counts ${unreported}.`] : []),
      ],
      aboveUsd: spentOf(session),
      choices: { approve: `raise the cap to ${formatDollars(offer)}`, changes: 'give another cap, in dollars' },
    });
    const usd = answer.choice === 'approve' ? offer : typedCap(answer.text);
    if (usd !== undefined) session.append({ type: 'budget-set', usd });
  }
}
