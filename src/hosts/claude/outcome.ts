import type { SDKAssistantMessageError, SDKResultMessage } from '@anthropic-ai/claude-agent-sdk';
import { KairosError } from '../../lib/errors.ts';
import type { AgentOutcome } from '../../engine/host.ts';
import { type Account, KEY_HINT } from './account.ts';

export interface Fault {
  kind: SDKAssistantMessageError;
  status?: number | null;
  text: string;
  /** In seconds since 1970, for a usage limit. */
  resetsAt?: number;
  retryAfterMs?: number;
}

/** How long a run waits before it looks whether a balance has been topped up. */
const TOP_UP_MS = 300_000;

export const isAboutCredentials = (kind: SDKAssistantMessageError) =>
  kind === 'authentication_failed' || kind === 'cloud_credential_error';

/** Classifies a fault by the host's error code. The message is not used, since it may quote the agent's own text. */
export function faultOutcome({ kind, status, text, resetsAt, retryAfterMs }: Fault, account: Account): AgentOutcome {
  if (isAboutCredentials(kind)) {
    const refused = `Claude refused the credentials for ${account.description}. ${text}`;
    if (!account.renewal) throw new KairosError(refused, KEY_HINT);
    return { status: 'limited', reason: `${refused} If they have expired, renew them: ${account.renewal}` };
  }
  if (kind === 'rate_limit' || kind === 'overloaded' || kind === 'server_error' || status === 429) {
    return { status: 'limited', reason: text, retryAfterMs: resetsAt ? resetsAt * 1000 - Date.now() : retryAfterMs };
  }
  if (kind === 'billing_error')
    return { status: 'limited', reason: `${text}. The run goes on once the account can pay.`, retryAfterMs: TOP_UP_MS };
  if (kind === 'max_output_tokens') return { status: 'no-result', reason: text };
  const hint = kind === 'model_not_found' ? 'See where each model is set: kairos capability list' : undefined;
  throw new KairosError(`Claude could not answer. ${text}`, hint);
}

export function resultOutcome(result: SDKResultMessage, fault: Partial<Fault>, account: Account): AgentOutcome {
  if (result.subtype !== 'success') return { status: 'no-result', reason: result.errors.join(' ') || result.subtype };
  if (result.structured_output !== undefined) return { status: 'result', value: result.structured_output };
  if (result.stop_reason === 'refusal') return { status: 'refused', reason: result.result };
  if (result.terminal_reason === 'api_error') {
    return faultOutcome(
      { ...fault, kind: fault.kind ?? 'unknown', status: result.api_error_status, text: result.result },
      account,
    );
  }
  return { status: 'no-result', reason: result.is_error ? result.result : 'The agent ended without giving a result.' };
}
