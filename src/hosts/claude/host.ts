import { type Query, query } from '@anthropic-ai/claude-agent-sdk';
import type { HostSession } from '../session.ts';
import type { AgentCall, AgentOutcome } from '../../engine/host.ts';
import { requireClaudeAccount } from './account.ts';
import { hooksFor } from './hooks.ts';
import { usageMeter } from './meter.ts';
import { optionsFor, promptFor } from './options.ts';
import { type Fault, faultOutcome, isAboutCredentials, resultOutcome } from './outcome.ts';
import { replyCounter } from './replies.ts';

/** The only source of the host's prices during a call. It is experimental, so the SDK's version is pinned. */
async function totalsOf(agent: Query) {
  return (await agent.usage_EXPERIMENTAL_MAY_CHANGE_DO_NOT_RELY_ON_THIS_API_YET({ skipBehaviors: true })).session
    .model_usage;
}

export async function callClaude(call: AgentCall, session: HostSession): Promise<AgentOutcome> {
  const account = requireClaudeAccount();
  const meter = usageMeter((usage) => session.over.aborted || call.onUsage(usage));
  const fault: Partial<Fault> = {};
  const { turns } = session;
  const endOfReply = replyCounter(turns);
  let limit: AgentOutcome | undefined;

  const mayContinue = async () => {
    meter(await totalsOf(agent));
    limit = turns.limitReached();
    return !limit;
  };
  function endAtLimit(): void {
    const outcome = limit;
    if (outcome) session.end(() => outcome);
  }
  const agent = query({
    prompt: promptFor(call),
    options: {
      ...optionsFor(call, session, account),
      hooks: hooksFor(call, session.scratch, mayContinue),
      spawnClaudeCodeProcess: ({ command, args, cwd, env }) => session.start(command, args, { cwd, env }),
    },
  });
  session.over.addEventListener('abort', () => agent.close());

  // Leaving a `for await` would wait for the host to shut down.
  for (let next = await agent.next(); !next.done; next = await agent.next()) {
    const message = next.value;
    if (message.type === 'system' && message.subtype === 'api_retry') {
      const { error: kind, error_status: status, retry_delay_ms: retryAfterMs, usage_limit: usageLimit } = message;
      Object.assign(fault, { retryAfterMs, resetsAt: usageLimit?.resets_at });
      // The host's own few retries keep a conversation that has been paid for, and let it refresh credentials.
      const worthRetrying = isAboutCredentials(kind)
        ? account.renewal && message.attempt === 1
        : turns.hasReplied() || !status;
      if (worthRetrying && !usageLimit) continue;
      return faultOutcome(
        { ...fault, kind, status, text: `The service answered ${status ?? 'nothing'} (${kind}).` },
        account,
      );
    }
    session.resetSilence();
    const stopReason = endOfReply(message);
    // After a reply with no tool call, such as one cut off at `max_tokens`, the host may ask again and run no hook.
    if (stopReason)
      mayContinue().then(
        () => stopReason !== 'tool_use' && stopReason !== 'end_turn' && endAtLimit(),
        () => {},
      );
    if (message.type === 'rate_limit_event' && message.rate_limit_info.status === 'rejected') {
      fault.resetsAt = message.rate_limit_info.resetsAt;
    } else if (message.type === 'assistant') {
      fault.kind = message.error;
      for (const block of message.error ? [] : message.message.content) {
        if (block.type === 'text') call.onActivity({ kind: 'says', text: block.text });
      }
    } else if (message.type === 'result') {
      meter(message.modelUsage);
      const outcome = resultOutcome(message, fault, account);
      return limit && outcome.status === 'no-result' ? limit : outcome;
    }
  }
  throw new Error('Claude Code closed its output.');
}
