import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { query, type SDKAssistantMessageError } from '@anthropic-ai/claude-agent-sdk';
import { KairosError } from '../../errors.ts';
import { killGroup, spawnOwned } from '../../processes.ts';
import type { Settings } from '../../settings/settings.ts';
import type { AgentCall, AgentOutcome, Host } from '../types.ts';
import { requireClaudeAccount } from './account.ts';
import { hooksFor } from './hooks.ts';
import { usageMeter } from './meter.ts';
import { optionsFor, promptFor } from './options.ts';
import { faultOutcome, resultOutcome } from './outcome.ts';

export function claudeHost(_settings: Settings): Host {
  return { call: callClaude };
}

async function callClaude(call: AgentCall): Promise<AgentOutcome> {
  call.signal.throwIfAborted();
  const account = requireClaudeAccount();
  const scratch = mkdtempSync(join(tmpdir(), 'kairos-claude-'));
  const meter = usageMeter((usage) => call.onUsage(usage));
  let child: ChildProcessWithoutNullStreams | undefined;
  let capped = false;
  const readUsage = async () => {
    const usage = await session.usage_EXPERIMENTAL_MAY_CHANGE_DO_NOT_RELY_ON_THIS_API_YET({ skipBehaviors: true });
    meter(usage.session.model_usage);
  };
  const mayGoOn = async () => {
    await readUsage();
    capped = !call.withinBudget();
    return !capped;
  };
  const prompt = promptFor(call);
  const session = query({
    prompt: (async function* () {
      yield prompt;
    })(),
    options: {
      ...optionsFor(call, account, scratch),
      hooks: hooksFor(call, scratch, mayGoOn),
      spawnClaudeCodeProcess({ command, args, cwd, env }) {
        child = spawnOwned(command, args, { cwd, env });
        child.stderr.resume();
        child.once('close', () => rmSync(scratch, { recursive: true, force: true }));
        return child;
      },
    },
  });
  const stop = () => child && killGroup(child);
  call.signal.addEventListener('abort', stop);
  try {
    let fault: SDKAssistantMessageError | undefined;
    for (let next = await session.next(); !next.done; next = await session.next()) {
      const message = next.value;
      if (message.type === 'stream_event' && message.event.type === 'message_stop') readUsage().catch(() => {});
      if (message.type === 'assistant') {
        fault = message.error;
        for (const block of fault ? [] : message.message.content) {
          if (block.type === 'text') call.onActivity({ kind: 'says', text: block.text });
        }
      }
      if (message.type === 'system' && message.subtype === 'api_retry' && message.error_status) {
        const { error: kind, error_status: status, retry_delay_ms: retryAfterMs } = message;
        return faultOutcome({ kind, status, text: `The service answered ${status} (${kind}).`, retryAfterMs });
      }
      if (message.type === 'result') {
        meter(message.modelUsage);
        const outcome = resultOutcome(message, fault);
        return capped && outcome.status === 'no-result' ? { status: 'capped' } : outcome;
      }
    }
    throw new KairosError('Claude Code ended before the agent did.');
  } catch (error) {
    call.signal.throwIfAborted();
    throw error;
  } finally {
    call.signal.removeEventListener('abort', stop);
    stop();
    session.close();
  }
}
