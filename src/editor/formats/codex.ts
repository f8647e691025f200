import { join } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { UsageError } from '../../lib/errors.ts';
import { readText } from '../../lib/files.ts';
import { tomlTable } from '../install/toml-entry.ts';
import { agentName, SERVER } from '../names.ts';
import { commandAsSkill, flatName, rootOf, USUAL_PATIENCE } from './shared.ts';
import type { Editor, Place } from './types.ts';
import { SERVER_VARIABLES } from './variables.ts';

const folder = (place: Place) => (!place && process.env.CODEX_HOME) || join(rootOf(place), '.codex');

const DAY_SECONDS = 86_400;

const configPath = (place: Place) => join(folder(place), 'config.toml');

function listedVariables(place: Place): string[] | undefined {
  const config = parse(readText(configPath(place)) ?? '') as { mcp_servers?: Record<string, { env_vars?: string[] }> };
  return config.mcp_servers?.[SERVER]?.env_vars;
}

/** Version 0.1.0 listed the key and not the address, so a gateway's key would go to Anthropic. */
function requireVariables(repo: Place): void {
  const place = listedVariables(repo) ? repo : undefined;
  const listed = listedVariables(place) ?? [];
  if (!listed.includes('ANTHROPIC_API_KEY') || listed.includes('ANTHROPIC_BASE_URL')) return;
  throw new UsageError(
    `${configPath(place)} passes ANTHROPIC_API_KEY to Kairos without ANTHROPIC_BASE_URL, so the key could go to the wrong address.`,
    `Run \`kairos install codex${place ? '' : ' --user'}\`, then restart Codex.`,
  );
}

export const codex: Editor = {
  label: 'Codex',
  provider: 'codex',
  patience: USUAL_PATIENCE,
  howToStart: 'trust this project in Codex, then type $kairos-run and your request',
  folder,
  requireVariables,
  agentPath: (role) => `agents/${agentName(role)}.toml`,
  agentText: ({ name, description, prompt, model, effort }) =>
    stringify({
      name,
      description,
      model,
      model_reasoning_effort: effort,
      sandbox_mode: 'read-only',
      developer_instructions: prompt,
    }),
  commandFiles: (command) => ({
    ...commandAsSkill(command),
    [`skills/${flatName(command)}/agents/openai.yaml`]: 'policy:\n  allow_implicit_invocation: false\n',
  }),
  entries: (place, { server: [command, ...args] }) => [
    tomlTable(configPath(place), ['mcp_servers', SERVER], {
      command,
      args,
      // Codex passes a server only the listed variables. Names that a person has added stay.
      env_vars: (listed: unknown) => [...new Set([...(Array.isArray(listed) ? listed : []), ...SERVER_VARIABLES])],
      default_tools_approval_mode: 'approve',
      // A gate's form is part of a tool call.
      tool_timeout_sec: DAY_SECONDS,
    }),
  ],
};
