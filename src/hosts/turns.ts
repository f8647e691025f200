import { spendOf, totalSpend, UNREPORTED_CALL_DOLLARS } from '../engine/spend.ts';
import type { AgentCall, AgentOutcome, Usage } from '../engine/host.ts';

const BYTES_PER_TOKEN = 4;
/** The system prompt alone is longer, so a gateway that reports fewer is not counting. */
const FEWEST_INPUT_TOKENS = 50;

/**
 * Holds one call to the turn limit and the spending cap, on every host. Where a host or a gateway reports no tokens,
 * they are estimated from the size of the conversation, so that a loop still reaches the cap.
 */
export interface Turns {
  /** Notes something that has entered the conversation, such as a reply's text or a tool's output. */
  add(content: unknown): void;
  /** Counts a reply. `inputTokens` is all the input that the host reported for it, cached or not. */
  countReply(inputTokens: number): void;
  /** Counts a tool call, which stands for a reply until the host tells of one. */
  countToolCall(): void;
  hasReplied(): boolean;
  /** How the call must end, if it may make no further request. */
  limitReached(): AgentOutcome | undefined;
  /** Reports the usage of a call in which the agent worked and the host told of no reply. */
  reportUnmetered(): void;
}

export function countTurns(call: AgentCall, limit: number): Turns {
  const nothing = (): Usage => ({ model: call.route.model, input: 0, output: 0, cacheWrite: 0, cacheRead: 0 });
  const tokensIn = (content: unknown) => Math.ceil(Buffer.byteLength(JSON.stringify(content ?? '')) / BYTES_PER_TOKEN);
  let contextTokens = tokensIn([call.system, call.brief]);
  let replies = 0;
  let toolCallsSinceReply = 0;
  // Not reported yet, since the host may still give the real figures.
  let estimate = nothing();
  const estimatedUsd = () => (estimate.input > 0 ? spendOf(totalSpend([estimate])) : 0);

  return {
    add: (content) => void (contextTokens += tokensIn(content)),
    countReply(inputTokens) {
      replies++;
      toolCallsSinceReply = 0;
      estimate = nothing();
      if (inputTokens < FEWEST_INPUT_TOKENS) call.onUsage({ ...nothing(), input: contextTokens });
    },
    countToolCall() {
      toolCallsSinceReply++;
      if (replies === 0)
        Object.assign(estimate, { input: contextTokens, cacheRead: estimate.cacheRead + estimate.input });
    },
    hasReplied: () => replies > 0,
    limitReached() {
      if (!call.withinBudget(estimatedUsd())) return { status: 'capped' };
      // The first tool call after a reply belongs to that reply.
      const taken = replies > 0 ? replies + Math.max(0, toolCallsSinceReply - 1) : toolCallsSinceReply;
      return taken >= limit ? { status: 'out-of-turns' } : undefined;
    },
    reportUnmetered() {
      if (replies === 0) call.onUsage(estimatedUsd() > UNREPORTED_CALL_DOLLARS ? estimate : nothing());
    },
  };
}
