import type { Settings } from '../settings/settings.ts';

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;

export interface Provider {
  label: string;
  efforts: readonly string[];
  /** Its program, from the user's PATH, with the arguments that make it serve us. Claude's ships with Kairos. */
  command?: string[];
  /** The oldest version on which its own tools are known to be switched off. */
  since?: string;
  install?: string;
}

const PROVIDERS: Record<string, Provider> = {
  claude: { label: 'Claude', efforts: EFFORTS },
  codex: {
    label: 'Codex',
    efforts: EFFORTS,
    command: ['codex', 'app-server'],
    since: '0.177.0',
    install: 'npm install -g @openai/codex@latest',
  },
  opencode: {
    label: 'OpenCode',
    efforts: EFFORTS,
    command: ['opencode', 'acp'],
    since: '1.19.0',
    install: 'npm install -g opencode-ai@latest',
  },
  gemini: {
    label: 'Gemini CLI',
    efforts: ['low', 'medium', 'high'],
    command: ['gemini', '--acp'],
    since: '0.72.0',
    install: 'npm install -g @google/gemini-cli@latest',
  },
  kimi: { label: 'Kimi Code', efforts: EFFORTS, command: ['kimi', 'acp'] },
  grok: { label: 'Grok', efforts: EFFORTS, command: ['grok', 'agent', '--no-leader', 'stdio'] },
  cursor: { label: 'Cursor', efforts: EFFORTS, command: ['cursor-agent', 'acp'] },
  copilot: {
    label: 'Copilot CLI',
    efforts: ['low', 'medium', 'high', 'xhigh'],
    command: ['copilot', '--acp', '--stdio'],
    install: 'npm install -g @github/copilot@latest',
  },
};

export const builtInProvider = (name: string) => (Object.hasOwn(PROVIDERS, name) ? PROVIDERS[name] : undefined);

export const providerNames = (settings: Settings): string[] => [
  ...new Set([...Object.keys(PROVIDERS), ...settings.members('provider.<name>')]),
];

/** A person's `provider.<name>` line adds an ACP agent, or gives a known provider another command. */
export function findProvider(name: string, settings: Settings): Provider | undefined {
  const command = settings.get('provider.<name>', name);
  return command ? { label: name, efforts: EFFORTS, ...builtInProvider(name), command } : builtInProvider(name);
}
