import type { RequestError } from '@agentclientprotocol/sdk/unstable';
import { KairosError } from '../../lib/errors.ts';
import type { AgentOutcome } from '../../engine/host.ts';
import type { Agent } from './launch.ts';

const AUTHENTICATION_REQUIRED = -32000;

/** `status` is the provider's HTTP status where that is known. Some agents give it as the error's code. */
export function faultOutcome(error: RequestError, { provider, profile }: Agent, status = error.code): AgentOutcome {
  const { details } = (error.data ?? {}) as { details?: unknown };
  const cause = typeof details === 'string' ? `${error.message}: ${details}` : error.message;
  if (status === 429 || status >= 500) return { status: 'limited', reason: `${provider.label}: ${cause}` };
  const refused = [AUTHENTICATION_REQUIRED, 401, 403].includes(status);
  const hint = refused
    ? `Check its credentials: ${profile.login}`
    : 'See where each model is set: kairos capability list';
  throw new KairosError(`${provider.label} could not answer. ${cause}`, hint);
}

/** Adds the hosts that the sandbox refused to an error, since the program reports them as an outage or a wrong key. */
export async function namingRefusals(
  ending: Promise<AgentOutcome>,
  provider: string,
  refusedHosts: () => Promise<string[]>,
): Promise<AgentOutcome> {
  async function advised(text = ''): Promise<string> {
    const hosts = await refusedHosts();
    if (hosts.length === 0) return text;
    return `${text}\nThe sandbox kept it from some hosts. If it needs them, add to your own settings: provider-needs.${provider}: ${hosts.join(', ')}`.trim();
  }
  try {
    const outcome = await ending;
    return outcome.status === 'limited' ? { ...outcome, reason: await advised(outcome.reason) } : outcome;
  } catch (error) {
    throw error instanceof KairosError ? Object.assign(error, { hint: await advised(error.hint) }) : error;
  }
}
