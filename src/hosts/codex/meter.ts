import { setTimeout } from 'node:timers/promises';
import type { Turns } from '../turns.ts';
import type { AgentCall } from '../../engine/host.ts';

const REST_OF_REPLY_MS = 3000;

const FIELDS = ['inputTokens', 'cachedInputTokens', 'cacheWriteInputTokens', 'outputTokens'] as const;

export type Tokens = Record<(typeof FIELDS)[number], number>;

/**
 * Codex gives its totals only after a reply's tools have been answered, when the next request is already on its way.
 * Its raw events tell sooner, and the totals make up for any that are missed.
 */
export function codexMeter(call: AgentCall, turns: Turns) {
  const counted: Tokens = { inputTokens: 0, cachedInputTokens: 0, cacheWriteInputTokens: 0, outputTokens: 0 };
  let streaming: Promise<void> | undefined;
  let streamed: (() => void) | undefined;

  /** Reports tokens, and gives how many of them were input. */
  function count(used: (field: keyof Tokens) => number): number {
    const amounts = FIELDS.map((field) => Math.max(0, used(field) || 0));
    const [all = 0, cacheRead = 0, cacheWrite = 0, output = 0] = amounts;
    FIELDS.forEach((field, index) => (counted[field] += amounts[index] ?? 0));
    if (all + output > 0)
      call.onUsage({ model: call.route.model, input: all - cacheRead - cacheWrite, output, cacheWrite, cacheRead });
    return all;
  }

  return {
    // A broken stream sends no completion event, so the wait has a limit.
    settled: async () =>
      streaming && Promise.race([streaming, setTimeout(REST_OF_REPLY_MS, undefined, { ref: false })]),
    catchUp(total: Tokens) {
      const missed = count((field) => total[field] - counted[field]);
      if (missed > 0) turns.countReply(missed);
    },
    handlers: {
      'rawResponseItem/completed'({ item }: { item: { type: string } }) {
        if (item.type.endsWith('_call')) streaming ??= new Promise((resolve) => (streamed = resolve));
      },
      'rawResponse/completed'({ usage }: { usage: Tokens | null }) {
        turns.countReply(count((field) => usage?.[field] ?? 0));
        streamed?.();
        streaming = undefined;
      },
    },
  };
}
