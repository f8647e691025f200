import { anthropic } from '../../src/hosts/scripted/anthropic.ts';
import { needNpm } from '../support/programs.ts';
import { bedrock } from './formats/bedrock.ts';
import { chat } from './formats/chat.ts';
import { gemini } from './formats/gemini.ts';
import { responses } from './formats/responses.ts';

/** For `startScriptedModel`, so that one script serves every host. */
export const ALL_FORMATS = [anthropic, bedrock, responses, chat, gemini];

/** Each real program: how to install it, a model, and a person's own set-up that points it at a scripted model. */
export const ACCOUNTS = {
  claude: {
    install() {},
    model: 'claude-sonnet-5-6',
    home: () => ({}),
    env: (url) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'dummy' }),
  },
  codex: {
    install: () => needNpm('codex-0.177.4', '@openai/codex@0.177.4'),
    model: 'gpt-5.5',
    home: (url) => ({
      '.codex/config.toml': `
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { plugins = false, remote_plugin = false, apps = false, api_key_model_discovery = false, daemon_auto_start = false, daemon_updates = false }
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
`,
    }),
    env: () => ({ SCRIPTED_KEY: 'dummy' }),
  },
  opencode: {
    install: () => needNpm('opencode-1.19.5', 'opencode-ai@1.19.5'),
    model: 'local/m1',
    home: (url) => ({
      '.config/opencode/opencode.json': JSON.stringify({
        autoupdate: false,
        share: 'disabled',
        enabled_providers: ['local'],
        provider: {
          local: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
            models: {
              m1: {
                tool_call: true,
                reasoning: true,
                modalities: { input: ['text', 'image'], output: ['text'] },
                cost: { input: 2, output: 10 },
                variants: { high: { reasoningEffort: 'high' } },
              },
            },
          },
        },
      }),
    }),
    env: () => ({
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      npm_config_offline: 'true',
    }),
  },
  gemini: {
    install: () => needNpm('gemini-0.72.0', '@google/gemini-cli@0.72.0'),
    model: 'gemini-3.1-pro-preview',
    home: () => ({
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
      }),
    }),
    env: (url) => ({ GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: url }),
  },
};
