import type { SDKAssistantMessageError, SDKResultMessage } from '@anthropic-ai/claude-agent-sdk';
import { KairosError } from '../../errors.ts';
import type { AgentOutcome } from '../types.ts';
import { KEY_HINT } from './account.ts';

export interface Fault {
  kind: SDKAssistantMessageError;
  status?: number | null;
  text: string;
  retryAfterMs?: number;
}

/** Goes by the host's own typing of a fault and never by words, which an agent may be writing about. */
export function faultOutcome({ kind, status, text, retryAfterMs }: Fault): AgentOutcome {
  if (kind === 'authentication_failed') throw new KairosError(`Claude refused the key. ${text}`, KEY_HINT);
  if (['rate_limit', 'overloaded', 'server_error', 'cloud_credential_error'].includes(kind) || status === 429) {
    return { status: 'limited', reason: text, retryAfterMs };
  }
  if (kind === 'max_output_tokens') return { status: 'no-result', reason: text };
  throw new KairosError(`Claude could not answer. ${text}`);
}

export function resultOutcome(result: SDKResultMessage, kind: SDKAssistantMessageError | undefined): AgentOutcome {
  if (result.subtype !== 'success') return { status: 'no-result', reason: result.errors.join(' ') || result.subtype };
  if (result.structured_output !== undefined) return { status: 'result', value: result.structured_output };
  if (result.terminal_reason === 'api_error' && kind) {
    return faultOutcome({ kind, status: result.api_error_status, text: result.result });
  }
  return { status: 'no-result', reason: result.is_error ? result.result : 'The agent ended without giving a result.' };
}
