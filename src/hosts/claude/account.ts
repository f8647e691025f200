import { UsageError } from '../../errors.ts';

export interface Account {
  /** Absent where there is nothing to sign requests with. */
  description?: string;
  env: NodeJS.ProcessEnv;
}

export const KEY_HINT = 'Set ANTHROPIC_API_KEY to a key from https://console.anthropic.com/settings/keys.';

export function claudeAccount(): Account {
  const { KAIROS_SCRIPTED_MODEL: scripted, PATH, HOME, ANTHROPIC_API_KEY } = process.env;
  if (scripted) {
    const env = { PATH, HOME, ANTHROPIC_BASE_URL: scripted, ANTHROPIC_API_KEY: 'scripted' };
    return { description: 'a scripted model', env };
  }
  return { description: ANTHROPIC_API_KEY && 'the Anthropic API', env: process.env };
}

export function requireClaudeAccount(): Account {
  const account = claudeAccount();
  if (account.description) return account;
  throw new UsageError('There is no key for Claude.', `${KEY_HINT} To try Kairos without one: kairos demo`);
}
