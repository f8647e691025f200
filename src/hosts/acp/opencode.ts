import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { get, type RequestOptions } from 'node:http';
import { type AddressInfo, createServer } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { readText } from '../../lib/files.ts';
import { configHome } from '../../workspace/sandbox/home.ts';
import { TOOL_SERVER } from '../tools/mcp.ts';
import { ENDED } from '../tools/agent-tools.ts';
import { type AcpProfile, type Launch, type Observer, TOOL_TIMEOUT_MS } from './profile.ts';

/** By the part of a model's name before the slash. Other addresses come from OpenCode's own settings and catalogue. */
const ADDRESSES: Record<string, string[]> = {
  anthropic: ['api.anthropic.com'],
  openai: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
  google: ['generativelanguage.googleapis.com'],
  xai: ['api.x.ai'],
  groq: ['api.groq.com'],
  mistral: ['api.mistral.ai'],
  deepseek: ['api.deepseek.com'],
  openrouter: ['openrouter.ai'],
  opencode: ['opencode.ai'],
  'github-copilot': ['*.githubcopilot.com', 'api.github.com'],
};

const ownFolder = (variable: string, fallback: string) =>
  join(process.env[variable] || join(homedir(), fallback), 'opencode');
const cacheFolder = () => ownFolder('XDG_CACHE_HOME', '.cache');
const stateFolders = () => [
  cacheFolder(),
  ownFolder('XDG_DATA_HOME', '.local/share'),
  ownFolder('XDG_STATE_HOME', '.local/state'),
  join(configHome(), 'opencode'),
];

const settingsFiles = () => [
  ...['config.json', 'opencode.json', 'opencode.jsonc'].map((name) => join(configHome(), 'opencode', name)),
  ...(process.env.OPENCODE_CONFIG ? [process.env.OPENCODE_CONFIG] : []),
];

function needs({ model }: Launch['route']): string[] {
  const [provider = ''] = model.split('/');
  const settings = settingsFiles().map(readText).join('\n');
  const found = (pattern: RegExp) => [...settings.matchAll(pattern)].map(([, value = '']) => value);
  const configured = found(/"baseURL"\s*:\s*"([^"]+)"/g).map((url) =>
    url.replace(/\{env:(\w+)\}/g, (_, name) => process.env[name] ?? ''),
  );
  const addresses = ADDRESSES[provider] ?? [
    JSON.parse(readText(join(cacheFolder(), 'models.json')) || '{}')[provider]?.api ?? '',
  ];
  return [...addresses, ...configured, ...stateFolders(), ...found(/\{env:(\w+)\}/g), '*_API_KEY', 'OPENCODE_*'];
}

function settingsFor({ route, scratch, tools }: Launch) {
  return {
    model: route.model,
    share: 'disabled',
    autoupdate: false,
    snapshot: false,
    default_agent: 'kairos',
    agent: {
      // From a file, because `{file:…}` in the text of a setting would be filled in.
      kairos: {
        mode: 'primary',
        prompt: `{file:${join(scratch, 'system.md')}}`,
        permission: { '*': 'deny', [`${TOOL_SERVER}_*`]: 'allow' },
      },
      title: { disable: true },
    },
    mcp: { [TOOL_SERVER]: { type: 'remote', url: tools.href, oauth: false, timeout: TOOL_TIMEOUT_MS } },
  };
}

interface Event {
  part?: {
    type: string;
    text: string;
    time?: { end?: number };
    state?: { output?: string };
    cost: number;
    tokens: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
  };
  status?: { type: string; message: string; next: number };
  error?: { data?: { statusCode?: number } };
}

/** Over ACP, OpenCode gives the tokens of a turn's last reply alone, and its errors as text. Its event stream has all. */
async function followEvents(address: RequestOptions, observer: Observer, signal: AbortSignal): Promise<void> {
  const [response] = await once(
    get({ ...address, path: '/event', signal }).on('error', () => {}),
    'response',
  );
  if (response.statusCode !== 200) throw new Error(`OpenCode's event stream answered ${response.statusCode}.`);
  let lastReply = false;
  const lines = createInterface({ input: response }).on('error', () => {});
  lines.on('line', (line) => {
    if (!line.startsWith('data: {') || !line.endsWith('}')) return;
    const { part, status, error }: Event = JSON.parse(line.slice('data: '.length)).properties ?? {};
    if (status?.type === 'retry')
      observer.retrying({
        status: 'limited',
        reason: `OpenCode: ${status.message}`,
        retryAfterMs: Math.max(0, status.next - Date.now()),
      });
    if (error?.data?.statusCode) observer.refused(error.data.statusCode);
    if (part?.type === 'text' && part.time?.end) observer.said(part.text);
    lastReply ||= part?.state?.output === ENDED.text;
    if (part?.type !== 'step-finish') return;
    const { input, output, reasoning, cache } = part.tokens;
    // A model without a price costs 0 here.
    observer.used({
      input,
      output: output + reasoning,
      cacheRead: cache.read,
      cacheWrite: cache.write,
      costUsd: part.cost || undefined,
    });
    if (lastReply) observer.ended();
  });
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

const SWITCHED_OFF = [
  'AUTOUPDATE',
  'MODELS_FETCH',
  'LSP_DOWNLOAD',
  'PROJECT_CONFIG',
  'CLAUDE_CODE',
  'EXTERNAL_SKILLS',
  'FFF',
];

const QUIET = {
  ...Object.fromEntries(SWITCHED_OFF.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
  OPENCODE_PURE: '1',
};

export const opencode: AcpProfile = {
  needs,
  readable: settingsFiles,
  login: 'opencode auth login',
  configures: ['instructions', 'tools'],
  usage: 'followed',
  // Its database also holds the person's logins, so a conversation can't have one of its own.
  deletion: (sessionId) => ({ args: ['session', 'delete', sessionId], env: QUIET }),

  async start(launch) {
    for (const folder of stateFolders()) mkdirSync(folder, { recursive: true });
    writeFileSync(join(launch.scratch, 'system.md'), launch.instructions);
    const [port, password] = [await freePort(), randomUUID()];
    return {
      args: ['--hostname', '127.0.0.1', '--port', String(port)],
      env: {
        ...QUIET,
        OPENCODE_CONFIG_CONTENT: JSON.stringify(settingsFor(launch)),
        OPENCODE_SERVER_USERNAME: 'kairos',
        OPENCODE_SERVER_PASSWORD: password,
        npm_config_offline: 'true',
      },
      follow: {
        port,
        start: (address, observer, over) => followEvents({ ...address, auth: `kairos:${password}` }, observer, over),
      },
    };
  },
};
