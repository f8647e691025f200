import { KairosError } from '../../lib/errors.ts';
import type { AgentOutcome } from '../../engine/host.ts';

export interface TurnError {
  message: string;
  additionalDetails?: string | null;
  codexErrorInfo?: string | Record<string, { httpStatusCode?: number | null }> | null;
}

export const LOGIN_HINT = 'Sign in: codex login';

const LIMITS = [
  'usageLimitExceeded',
  'rateLimitExceeded',
  'serverOverloaded',
  'internalServerError',
  'flexUnavailable',
  'policyCapacityUnavailable',
];

export function statusOf({ codexErrorInfo: info }: TurnError): number | undefined {
  if (info === 'unauthorized') return 401;
  return (info && typeof info === 'object' && Object.values(info)[0]?.httpStatusCode) || undefined;
}

/** Classifies a fault by Codex's error code. The message is not used, since it may quote the agent's own text. */
export function faultOutcome(error: TurnError, resetsAt?: number): AgentOutcome {
  const { codexErrorInfo: info, additionalDetails, message } = error;
  const reason = additionalDetails || message;
  const status = statusOf(error);
  if (status === 401 || status === 403)
    throw new KairosError(`Codex's credentials were refused. ${reason}`, LOGIN_HINT);
  const transient =
    typeof info === 'string' ? LIMITS.includes(info) : info && (!status || status === 429 || status >= 500);
  if (transient) return { status: 'limited', reason, retryAfterMs: resetsAt && resetsAt * 1000 - Date.now() };
  if (info === 'contextWindowExceeded') return { status: 'no-result', reason };
  throw new KairosError(`Codex could not answer. ${reason}`, 'See where each model is set: kairos capability list');
}
