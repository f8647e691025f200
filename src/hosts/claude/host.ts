import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type Query, query } from '@anthropic-ai/claude-agent-sdk';
import type { HostSession } from '../session.ts';
import type { AgentCall, AgentOutcome, AgentTool } from '../../engine/host.ts';
import { aliasWarning, requireClaudeAccount } from './account.ts';
import { followToolUses } from './tool-uses.ts';
import { hooksFor } from './hooks.ts';
import { usageMeter } from './meter.ts';
import { messageFor, optionsFor } from './options.ts';
import { type Fault, faultOutcome, isAboutCredentials, resultOutcome } from './outcome.ts';
import { replyCounter } from './replies.ts';
import { sharePrefix } from './shared-prefix.ts';
import { forgetTranscript, openTranscript, untilKept } from './transcript.ts';

const MOST_RETRIES = 3;
const LONGEST_RETRY_MS = 20_000;
/** Without a `retry-after`, the host's first delay is about half a second. */
const OWN_DELAY_MS = 1000;

/** Set after a failure that only its text explains, such as a monthly spend cap, until the provider replies again. */
let needsErrorText = false;

/** Where the SDK found Claude Code. To find it, the SDK has Node write a whole diagnostic report, which is slow. */
let program: string | undefined;

/** The only source of the host's prices during a call. It is experimental, so the SDK's version is pinned. */
async function totalsOf(agent: Query) {
  return (await agent.usage_EXPERIMENTAL_MAY_CHANGE_DO_NOT_RELY_ON_THIS_API_YET({ skipBehaviors: true })).session
    .model_usage;
}

/** Some models may edit only a file that the host knows them to have read. */
async function markAsRead(agent: Query, path: string): Promise<void> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isFile()) await agent.seedReadState(path, Math.floor(stats.mtimeMs));
}

export async function callClaude(call: AgentCall, session: HostSession): Promise<AgentOutcome> {
  const account = requireClaudeAccount();
  const meter = usageMeter((usage) => session.over.aborted || call.onUsage(usage));
  const fault: Partial<Fault> = {};
  const { turns } = session;
  const uses = followToolUses();
  const tools = session.tools.map(
    (tool): AgentTool => ({ ...tool, call: (input) => tool.call(input, uses.noteFailedCommand) }),
  );
  const endOfReply = replyCounter(turns);
  let limit: AgentOutcome | undefined;

  const mayContinue = async () => {
    meter.read(await totalsOf(agent));
    limit = turns.limitReached();
    return !limit;
  };
  function endAtLimit(): void {
    const outcome = limit;
    if (outcome) session.end(() => outcome);
  }
  const { resume, answered } = openTranscript(call.conversation);
  const prefix = sharePrefix(resume ? { ...call, sharedLength: 0 } : call);
  session.over.addEventListener('abort', prefix.cached);
  const opening = messageFor(call, resume !== undefined);
  let hasBegun = false;
  let hadOwnDelay = false;
  let lastTurn: string | undefined;

  async function* prompt() {
    // `agent` is assigned once `query` has returned.
    await Promise.resolve();
    // A resumed session's totals may include its earlier calls, which are counted already.
    const baseline = resume && totalsOf(agent).then(meter.startFrom);
    await Promise.all([
      baseline,
      prefix.ready,
      ...(call.handedOver ?? []).map((path) => markAsRead(agent, join(call.cwd, path))),
    ]).catch(() => {});
    yield opening;
  }
  const agent: Query = query({
    prompt: prompt(),
    options: {
      ...optionsFor(call, { ...session, tools }, account, { resume, retries: !needsErrorText }),
      hooks: hooksFor(call, session.scratch, uses, mayContinue),
      pathToClaudeCodeExecutable: program,
      spawnClaudeCodeProcess: ({ command, args, cwd, env }) => session.start((program = command), args, { cwd, env }),
    },
  });
  session.over.addEventListener('abort', () => agent.close());

  // Leaving a `for await` would wait for the host to shut down.
  for (let next = await agent.next(); !next.done; next = await agent.next()) {
    const message = next.value;
    uses.see(message);
    if (hasBegun && message.type === 'user') lastTurn = message.uuid;
    if (message.type === 'system' && message.subtype === 'api_retry') {
      const { error: kind, error_status: status, retry_delay_ms: retryAfterMs, usage_limit: usageLimit } = message;
      Object.assign(fault, { retryAfterMs, resetsAt: usageLimit?.resets_at });
      // A few quick retries are left to the host, which also refreshes credentials. The engine waits out the rest.
      if (message.attempt === 1) hadOwnDelay = retryAfterMs < OWN_DELAY_MS;
      const isBrief = message.attempt <= MOST_RETRIES && retryAfterMs <= LONGEST_RETRY_MS && !usageLimit;
      const worthRetrying = isAboutCredentials(kind)
        ? account.renewal && message.attempt === 1
        : isBrief && (turns.hasReplied() || !status);
      const text = `The service answered ${status ?? 'nothing'} (${kind}).`;
      if (worthRetrying) {
        call.onActivity({ kind: 'notes', text: `${text} Asking again.` });
        continue;
      }
      if (call.conversation && lastTurn) await untilKept(call.conversation, lastTurn);
      needsErrorText = !status || (status === 429 && hadOwnDelay);
      return faultOutcome(
        { ...fault, kind: status || isAboutCredentials(kind) ? kind : 'server_error', status, text },
        account,
      );
    }
    if (message.type === 'system' && message.subtype === 'init') {
      const text = aliasWarning(call.route.model, message.model, account);
      if (text) call.onActivity({ kind: 'notes', text });
    }
    const isStart = message.type === 'stream_event' && message.event.type === 'message_start';
    // A reply that begins and then sends nothing is still silence.
    if (!isStart) session.resetSilence();
    if (!hasBegun && (isStart || (message.type === 'assistant' && !message.error))) {
      [hasBegun, needsErrorText] = [true, false];
      prefix.cached();
    }
    if (message.type === 'assistant' && !message.error) answered();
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
      if (call.conversation && resume && !hasBegun && message.subtype === 'error_during_execution') {
        forgetTranscript(call.conversation);
        return { status: 'lost' };
      }
      if (hasBegun) meter.read(message.modelUsage);
      const outcome = resultOutcome(message, fault, account);
      return limit && outcome.status === 'no-result' ? limit : outcome;
    }
  }
  throw new Error('Claude Code closed its output.');
}
