import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { UsageError } from '../../lib/errors.ts';
import { packageRoot } from '../../lib/paths.ts';
import { readJsonFile } from '../json-file.ts';

export interface Account {
  /** Absent where there are no credentials. */
  description?: string;
  /** For credentials that expire: how a person gets new ones. */
  renewal?: string;
  env: NodeJS.ProcessEnv;
  settings: Record<string, unknown>;
}

export const KEY_HINT = `Set ANTHROPIC_API_KEY to a key from the Anthropic Console, or see ${packageRoot}/docs/providers.md.`;

const CLOUDS = [
  { flag: 'CLAUDE_CODE_USE_BEDROCK', name: 'Amazon Bedrock', renewal: 'aws sso login' },
  { flag: 'CLAUDE_CODE_USE_VERTEX', name: 'Google Vertex AI', renewal: 'gcloud auth application-default login' },
  { flag: 'CLAUDE_CODE_USE_FOUNDRY', name: 'Microsoft Foundry', renewal: 'az login' },
];

/** The host's other variables would change a role's effort or tools, or tie it to the editor that started us. */
const ACCOUNT_VARIABLE =
  /^(?!CLAUDE)|^CLAUDE_CODE_(USE_|SKIP_\w+_AUTH|OAUTH_TOKEN$|CLIENT_|CERT_|API_KEY_HELPER|\w*PROXY|DISABLE_EXPERIMENTAL_BETAS|MAX_OUTPUT_TOKENS)/;

// The host runs in an agent's worktree, where a relative path would find what the agent wrote.
const command = z.string().transform((line) => `cd || exit; ${line}`);

const UserSettings = z
  .object({
    env: z.record(z.string(), z.coerce.string()),
    apiKeyHelper: command,
    customHeadersHelper: command,
    proxyAuthHelper: command,
    awsAuthRefresh: command,
    awsCredentialExport: command,
    gcpAuthRefresh: command,
    modelOverrides: z.unknown(),
  })
  .partial();

function describe(env: NodeJS.ProcessEnv, hasHelper: boolean): Pick<Account, 'description' | 'renewal'> {
  const proxy = URL.parse(env.HTTPS_PROXY || env.https_proxy || '')?.host;
  const through = proxy ? `, through the proxy ${proxy}` : '';
  const cloud = CLOUDS.find(({ flag }) => /^(1|true|yes|on)$/i.test(env[flag] ?? ''));
  if (cloud) return { description: cloud.name + through, renewal: cloud.renewal };
  const key = ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_API_KEY', 'CLAUDE_CODE_OAUTH_TOKEN'].find((name) => env[name]);
  if (!key && !hasHelper) return {};
  const gateway = URL.parse(env.ANTHROPIC_BASE_URL ?? '')?.host;
  return {
    description: `${gateway ? `the gateway ${gateway}` : 'the Anthropic API'}, with ${key ?? 'your apiKeyHelper'}${through}`,
    renewal: key ? undefined : 'the sign-in that your apiKeyHelper needs',
  };
}

/** From the environment and the user's own Claude settings. A project's settings and a Claude login are never read. */
export function claudeAccount(): Account {
  const { KAIROS_SCRIPTED_MODEL: scripted, PATH, HOME, CLAUDE_CONFIG_DIR } = process.env;
  if (scripted) {
    const env = { PATH, HOME, ANTHROPIC_BASE_URL: scripted, ANTHROPIC_API_KEY: 'scripted' };
    return { description: 'a scripted model', env, settings: {} };
  }
  const path = join(CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'settings.json');
  const { env: added, ...settings } = readJsonFile(path, UserSettings) ?? {};
  const variables = Object.entries({ ...process.env, ...added }).filter(([name]) => ACCOUNT_VARIABLE.test(name));
  const env = Object.fromEntries(variables);
  return { ...describe(env, 'apiKeyHelper' in settings), env, settings };
}

/** On Bedrock an alias can stand for an older model, with no effort setting, where the account's profiles can't be listed. */
export function aliasWarning(alias: string, model: string, { env }: Account): string | undefined {
  const variable = `ANTHROPIC_DEFAULT_${alias.toUpperCase()}_MODEL`;
  if (!['opus', 'sonnet'].includes(alias) || env[variable] || !/claude-(3|\w+-4-[015]\b|\w+-4-\d{8})/.test(model))
    return undefined;
  return `On this account "${alias}" is ${model}, an older model that may ignore the role's effort. To choose another, set ${variable}.`;
}

export function requireClaudeAccount(): Account {
  const account = claudeAccount();
  if (account.description) return account;
  throw new UsageError(
    'There is no key for Claude.',
    `${KEY_HINT}\nWith a Claude subscription, use the plugin: kairos install claude\nTo use other providers alone, see which roles are still on Claude: kairos capability list\nTo try Kairos with no account: kairos demo`,
  );
}
