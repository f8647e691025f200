import { formatDollars, plural } from '../rules/format.ts';
import { dollars } from '../settings/key.ts';
import { type Asking, ask } from './ask.ts';
import type { Session } from './session.ts';

/** Where a host reports no cost, this many tokens count as a dollar of the cap. */
export const UNPRICED_TOKENS_PER_DOLLAR = 200_000;
/** Where it reports no tokens either, each call counts as this much. */
const UNREPORTED_CALL_DOLLARS = 0.5;

const capOf = ({ record, settings }: Session) => record.budgetUsd ?? settings.get('budget');
const spentOf = ({ record }: Session) =>
  record.costUsd +
  record.unpricedTokens / UNPRICED_TOKENS_PER_DOLLAR +
  record.unreportedCalls * UNREPORTED_CALL_DOLLARS;

export const withinBudget = (session: Session): boolean => spentOf(session) < capOf(session);

function typedCap(text = ''): number | undefined {
  try {
    return dollars(text.trim().replace(/^budget:?\s*/i, ''));
  } catch {
    return undefined;
  }
}

/** Resolves once a person has raised the cap above what is spent. */
export async function raiseBudget(session: Session, asking: Asking): Promise<void> {
  while (!withinBudget(session)) {
    const offer = Math.max(capOf(session), spentOf(session)) + capOf(session);
    const { unpricedTokens, unreportedCalls } = session.record;
    const answer = await ask(session, asking, 'budget-gate', {
      id: 'budget',
      title: 'Spending cap reached',
      attention: [
        `This run has used ${formatDollars(spentOf(session))} of its ${formatDollars(capOf(session))} cap.`,
        ...(unpricedTokens > 0 ? [`That counts ${unpricedTokens} tokens of unknown cost.`] : []),
        ...(unreportedCalls > 0
          ? [
              `That counts ${plural(unreportedCalls, 'call')} with no figures, at ${formatDollars(UNREPORTED_CALL_DOLLARS)} each.`,
            ]
          : []),
      ],
      choices: { approve: `raise the cap to ${formatDollars(offer)}`, changes: 'give another cap, in dollars' },
    });
    const usd = answer.choice === 'approve' ? offer : typedCap(answer.text);
    if (usd !== undefined) session.append({ type: 'budget-set', usd });
  }
}
