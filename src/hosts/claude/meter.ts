import type { ModelUsage } from '@anthropic-ai/claude-agent-sdk';
import type { Usage } from '../../engine/host.ts';

type Totals = Record<string, ModelUsage>;

/** Turns the host's running totals into what was used since the last reading, so the parts add up to its total. */
export function usageMeter(report: (usage: Usage) => void) {
  const seen = new Map<string, ModelUsage>();
  const startFrom = (totals: Totals) => Object.entries(totals).forEach(([model, used]) => seen.set(model, used));
  function read(totals: Totals): void {
    for (const [model, now] of Object.entries(totals)) {
      const before = seen.get(model);
      const more = (field: Extract<keyof ModelUsage, `${string}Tokens` | 'costUSD'>) =>
        (now[field] ?? 0) - (before?.[field] ?? 0);
      const tokens = {
        input: more('inputTokens'),
        output: more('outputTokens'),
        cacheWrite: more('cacheCreationInputTokens'),
        cacheRead: more('cacheReadInputTokens'),
      };
      if (!Object.values(tokens).some((count) => count > 0)) continue;
      seen.set(model, now);
      // For a model that it doesn't know, the host's price is a guess.
      report({ model, ...tokens, costUsd: now.costBasis === 'unknown' ? undefined : more('costUSD') });
    }
  }
  return { read, startFrom };
}
