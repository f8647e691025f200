import type { Usage } from './host.ts';

/** Where a host reports no cost, this many tokens count as a dollar of a cap. */
const UNPRICED_TOKENS_PER_DOLLAR = 200_000;
/** Providers charge about a tenth for a token that is read from the cache. */
const CACHE_READ_SHARE = 0.1;
/** Where a host reports nothing about a call, the call counts as at least this much. */
export const UNREPORTED_CALL_DOLLARS = 0.5;

export interface Spend {
  costUsd: number;
  /** Tokens from hosts that report no cost. */
  unpricedTokens: number;
  /** Calls on hosts that report no figures at all. */
  unreportedCalls: number;
}

type Used = Omit<Usage, 'model'>;

/** Adds one usage entry to `spend`. An empty entry stands for a call about which the host reported nothing. */
export function addUsage<T extends Spend>(spend: T, { input, output, cacheWrite, cacheRead, costUsd }: Used): T {
  if (costUsd !== undefined) spend.costUsd += costUsd;
  else if (input + output + cacheWrite + cacheRead === 0) spend.unreportedCalls++;
  else spend.unpricedTokens += input + output + cacheWrite + Math.ceil(cacheRead * CACHE_READ_SHARE);
  return spend;
}

export const totalSpend = (entries: Used[]): Spend =>
  entries.reduce<Spend>(addUsage, { costUsd: 0, unpricedTokens: 0, unreportedCalls: 0 });

/** The dollars that count against a cap. */
export function spendOf(run: { costUsd: number; unpricedTokens: number; unreportedCalls?: number }): number {
  const { costUsd, unpricedTokens, unreportedCalls = 0 } = run;
  return costUsd + unpricedTokens / UNPRICED_TOKENS_PER_DOLLAR + unreportedCalls * UNREPORTED_CALL_DOLLARS;
}

/** The cap that a run shares with the rest of its batch, and what they have spent. Undefined where there is none. */
export type SharedCap = () => { capUsd: number; othersUsd: number } | undefined;
