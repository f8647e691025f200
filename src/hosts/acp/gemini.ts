import { existsSync, mkdirSync, symlinkSync, watch, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readText } from '../../lib/files.ts';
import { TOOL_SERVER } from '../tools/mcp.ts';
import { type AcpProfile, type Launch, type Observer, TOOL_TIMEOUT_MS } from './profile.ts';

const ACCOUNT_FILES = [
  'settings.json',
  '.env',
  'oauth_creds.json',
  'gemini-credentials.json',
  'google_accounts.json',
  'installation_id',
];

/** Before version 3, models take a number of tokens. */
const THINKING_BUDGETS: Record<string, number> = { low: 1024, medium: 8192, high: 24576 };

const ownFolder = () => join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini');

function settingsFor({ route: { model, effort }, tools, toolNames }: Launch) {
  const thinkingConfig = model.startsWith('gemini-2')
    ? { thinkingBudget: THINKING_BUDGETS[effort] }
    : { thinkingLevel: effort.toUpperCase() };
  return {
    tools: { core: toolNames.map((name) => `mcp_${TOOL_SERVER}_${name}`), useRipgrep: false, sandbox: false },
    mcpServers: { [TOOL_SERVER]: { httpUrl: tools.href, trust: true, timeout: TOOL_TIMEOUT_MS } },
    hooksConfig: { enabled: false },
    skills: { enabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    context: { includeDirectoryTree: false },
    modelConfigs: {
      customOverrides: [
        { match: { overrideScope: 'core' }, modelConfig: { generateContentConfig: { thinkingConfig } } },
      ],
    },
  };
}

/** Gemini waits on a limit for minutes, and says so only in its log. */
function followLog(log: string, observer: Observer, signal: AbortSignal): void {
  let seen = 0;
  watch(log, { signal }, () => {
    const retries = [...(readText(log) ?? '').matchAll(/^\S+ \[WARN\] (Attempt \d+ failed.{0,300})/gm)];
    for (const [, line = ''] of retries.slice(seen))
      observer.retrying({ status: 'limited', reason: `Gemini: ${line.replace(/ Retrying.*/, '')}` });
    seen = retries.length;
  }).on('error', () => {});
}

export const gemini: AcpProfile = {
  needs: () => [
    ...[
      'generativelanguage',
      'cloudcode-pa',
      'aiplatform',
      'oauth2',
      'www',
      `${process.env.GOOGLE_CLOUD_LOCATION ?? 'us-central1'}-aiplatform`,
    ].map((name) => `${name}.googleapis.com`),
    ...[process.env.GOOGLE_GEMINI_BASE_URL, process.env.GOOGLE_VERTEX_BASE_URL].flatMap((url) => url || []),
    ownFolder(),
    'GEMINI_API_KEY*',
    'GOOGLE_*',
  ],
  readable: () => [
    process.env.GOOGLE_APPLICATION_CREDENTIALS ||
      join(homedir(), '.config/gcloud/application_default_credentials.json'),
  ],
  login: 'set GEMINI_API_KEY, or run gemini once to sign in',
  configures: ['instructions', 'tools', 'model', 'effort'],
  usage: 'before-tools',
  waitsForInput: true,

  start(launch) {
    const { scratch, route, instructions } = launch;
    // In a home that holds only the account, it loads no extensions or memories, and keeps its history with the run.
    const home = join(scratch, 'home');
    for (const folder of [home, scratch]) mkdirSync(join(folder, '.gemini'), { recursive: true });
    for (const name of ACCOUNT_FILES.filter((file) => existsSync(join(ownFolder(), file)))) {
      symlinkSync(join(ownFolder(), name), join(home, '.gemini', name));
    }
    if (launch.kept) symlinkSync(launch.kept, join(home, '.gemini/tmp'));
    writeFileSync(join(scratch, '.gemini/settings.json'), JSON.stringify(settingsFor(launch)));
    writeFileSync(join(home, 'system.md'), instructions);
    const log = join(home, 'log');
    writeFileSync(log, '');
    return {
      follow: { start: async (_, observer, over) => followLog(log, observer, over) },
      args: ['--model', route.model, '--allowed-mcp-server-names', TOOL_SERVER],
      env: {
        GEMINI_CLI_HOME: home,
        GEMINI_SYSTEM_MD: join(home, 'system.md'),
        GEMINI_CLI_TRUST_WORKSPACE: 'true',
        GEMINI_CLI_NO_RELAUNCH: 'true',
        GEMINI_DEBUG_LOG_FILE: log,
        NO_BROWSER: 'true',
      },
    };
  },
};
