import type { ModelUsage } from '@anthropic-ai/claude-agent-sdk';
import type { Usage } from '../../engine/host.ts';

/** Turns the host's running totals into what was used since the last reading, so the parts add up to its total. */
export function usageMeter(report: (usage: Usage) => void): (totals: Record<string, ModelUsage>) => void {
  const seen = new Map<string, ModelUsage>();
  return (totals) => {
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
      report({ model, ...tokens, costUsd: more('costUSD') });
    }
  };
}
