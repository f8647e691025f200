import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';
import type { AcpProfile } from './profile.ts';

/** Only OpenCode and Gemini have been run. The others follow what their makers and users have published. */
const PROFILES: Record<string, AcpProfile> = {
  opencode,
  gemini,
  kimi: {
    needs: () => ['*.kimi.com', '*.moonshot.ai', '*.moonshot.cn', '~/.kimi-code', '~/.kimi', 'KIMI_*', 'MOONSHOT_*'],
    login: 'kimi login',
  },
  grok: {
    needs: () => ['*.x.ai', 'grok.com', '*.grok.com', '~/.grok', 'XAI_*'],
    login: 'grok login',
    start: ({ route }) => ({ env: { GROK_SANDBOX: route.sandbox ?? 'read-only', GROK_DISABLE_AUTOUPDATER: '1' } }),
  },
  cursor: {
    needs: () => ['*.cursor.sh', 'cursor.com', '*.cursor.com', '~/.cursor', '~/.config/cursor', 'CURSOR_*'],
    login: 'cursor-agent login',
  },
  copilot: {
    needs: () => ['*.githubcopilot.com', 'api.github.com', '~/.copilot', '~/.cache/copilot', 'COPILOT_*'],
    login: 'copilot login',
    start: ({ route }) => ({
      args: [
        '--model',
        route.model,
        '--effort',
        route.effort,
        '--deny-tool',
        'shell',
        '--deny-tool',
        'write',
        '--disable-builtin-mcps',
      ],
    }),
    configures: ['model', 'effort'],
  },
};

export function acpProfile(provider: string): AcpProfile {
  const known = Object.hasOwn(PROFILES, provider) && PROFILES[provider];
  return (
    known || {
      needs: () => [],
      login: `sign in to ${provider}, and name its key and folder in the setting provider-needs.${provider}`,
    }
  );
}
