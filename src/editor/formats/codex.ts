import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { tomlTable } from '../install/toml-entry.ts';
import { agentName, SERVER } from '../names.ts';
import { commandAsSkill, flatName, rootOf, USUAL_PATIENCE } from './shared.ts';
import type { Editor, Place } from './types.ts';

const folder = (place: Place) => (!place && process.env.CODEX_HOME) || join(rootOf(place), '.codex');

const DAY_SECONDS = 86_400;

export const codex: Editor = {
  label: 'Codex',
  provider: 'codex',
  patience: USUAL_PATIENCE,
  howToStart: 'trust this project in Codex, then type $kairos-run and your request',
  folder,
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
    tomlTable(join(folder(place), 'config.toml'), ['mcp_servers', SERVER], {
      command,
      args,
      // Codex hands a server few variables. These say where worktrees are, and let a role reach Claude.
      env_vars: ['XDG_STATE_HOME', 'ANTHROPIC_API_KEY'],
      default_tools_approval_mode: 'approve',
      // A gate's form is part of a tool call.
      tool_timeout_sec: DAY_SECONDS,
    }),
  ],
};
