import { setTimeout as sleep } from 'node:timers/promises';
import type { SessionUpdate } from '@agentclientprotocol/sdk/unstable';
import type { AgentCall, AgentOutcome } from '../../engine/host.ts';
import type { HostSession } from '../session.ts';
import type { ToolEvents } from '../tools/agent-tools.ts';
import type { AcpProfile, Observer } from './profile.ts';

export interface TurnUsage {
  inputTokens: number;
  outputTokens: number;
  thoughtTokens?: number | null;
  cachedReadTokens?: number | null;
  cachedWriteTokens?: number | null;
}

const MAX_RETRIES = 3;
/** How far a followed event stream may lag behind the error that it explains. */
const STREAM_LAG_MS = 2000;

/** What an agent has said and used, and whether its work is over. */
export function trackProgress(call: AgentCall, session: HostSession, { usage: timing }: AcpProfile) {
  const state: { outcome?: AgentOutcome } = {};
  let refused!: Observer['refused'];
  const refusal = new Promise<number>((resolve) => (refused = resolve));
  const { turns } = session;
  let uncountedToolCalls = 0;
  let retries = 0;
  let said = '';
  let costUsd: number | undefined;
  let costCounted = 0;

  const end = (fallback: AgentOutcome) => session.end(() => state.outcome ?? fallback);
  function endAtLimit(): void {
    const limit = turns.limitReached();
    if (limit) end(limit);
  }
  function flush(): void {
    observer.said(said);
    said = '';
  }

  const observer: Observer = {
    said(text) {
      if (text.trim() && !session.over.aborted) call.onActivity({ kind: 'says', text });
    },
    used(usage) {
      retries = 0;
      if (session.over.aborted) return;
      const input = usage.input + usage.cacheRead + usage.cacheWrite;
      if (usage.costUsd || input + usage.output > 0) call.onUsage({ model: call.route.model, ...usage });
      turns.countReply(input);
      if (timing === 'followed') endAtLimit();
    },
    ended: () => state.outcome && end(state.outcome),
    retrying(limit) {
      // The program may retry only briefly, and only to keep a conversation that has been paid for.
      if (!turns.hasReplied() || state.outcome || ++retries > MAX_RETRIES || (limit.retryAfterMs ?? 0) > 60_000)
        end(limit);
    },
    refused,
  };

  const toolEvents: ToolEvents = {
    async settled() {
      uncountedToolCalls = 0;
      flush();
    },
    async finish(outcome) {
      state.outcome = outcome;
      // Other agents report the last reply's usage only after its tool calls are answered, so they must go on.
      if (timing === 'before-tools') await new Promise(() => end(outcome));
    },
  };

  return {
    state,
    observer,
    toolEvents,
    /** The provider's HTTP status for a turn that failed, where a stream tells it. */
    status: async () =>
      timing === 'followed' ? Promise.race([refusal, sleep(STREAM_LAG_MS, undefined, { ref: false })]) : undefined,
    onUpdate(update: SessionUpdate) {
      if (timing === 'followed') return;
      if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') said += update.content.text;
      // A call that never reaches our tools was of one of the agent's own, on which it can loop too.
      if (update.sessionUpdate === 'tool_call' && uncountedToolCalls++ > 0) {
        turns.countToolCall();
        endAtLimit();
      }
      if (update.sessionUpdate !== 'usage_update') return;
      if (update.cost?.currency === 'USD') costUsd = update.cost.amount;
      // One figure for the request and its reply together.
      if (timing === 'before-tools') observer.used({ input: update.used, output: 0, cacheRead: 0, cacheWrite: 0 });
    },
    onTurnEnd(usage?: TurnUsage | null) {
      flush();
      if (timing || (!usage?.inputTokens && !usage?.outputTokens && !costUsd)) return;
      observer.used({
        input: usage?.inputTokens ?? 0,
        output: (usage?.outputTokens ?? 0) + (usage?.thoughtTokens ?? 0),
        cacheRead: usage?.cachedReadTokens ?? 0,
        cacheWrite: usage?.cachedWriteTokens ?? 0,
        costUsd: costUsd === undefined ? undefined : costUsd - costCounted,
      });
      costCounted = costUsd ?? 0;
    },
  };
}
