/** Where a host reports no cost, this many tokens count as a dollar of a cap. */
export const UNPRICED_TOKENS_PER_DOLLAR = 200_000;
/** Where it reports no tokens either, each call counts as this much. */
export const UNREPORTED_CALL_DOLLARS = 0.5;

/** The dollars that count against a cap. */
export function spendOf(run: { costUsd: number; unpricedTokens: number; unreportedCalls?: number }): number {
  const { costUsd, unpricedTokens, unreportedCalls = 0 } = run;
  return costUsd + unpricedTokens / UNPRICED_TOKENS_PER_DOLLAR + unreportedCalls * UNREPORTED_CALL_DOLLARS;
}

/** The cap that a run shares with the rest of its batch, and what they have spent. Undefined where there is none. */
export type SharedCap = () => { capUsd: number; othersUsd: number } | undefined;
