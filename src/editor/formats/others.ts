import { homedir } from 'node:os';
import { join } from 'node:path';
import { jsonObject } from '../install/json-entry.ts';
import { agentName, ORCHESTRATOR, SERVER } from '../names.ts';
import { commandAsSkill, configHome, markdown, markdownAgentPath, rootOf, USUAL_PATIENCE } from './shared.ts';
import type { Editor, Place } from './types.ts';

const USUAL = {
  patience: USUAL_PATIENCE,
  howToStart: 'type /kairos-run and your request',
  agentPath: markdownAgentPath,
  commandFiles: commandAsSkill,
};

/** An editor with all its files in one folder, and the usual `mcpServers` file among them. */
function inFolder(
  folder: Editor['folder'],
  serversFile: string,
  ...moreArgs: string[]
): Pick<Editor, 'folder' | 'entries'> {
  return {
    folder,
    entries: (place, { server: [command, ...args] }) => [
      jsonObject(join(folder(place), serversFile), ['mcpServers', SERVER], { command, args: [...args, ...moreArgs] }),
    ],
  };
}

export const kimi: Editor = {
  ...USUAL,
  ...inFolder((place) => (!place && process.env.KIMI_CODE_HOME) || join(rootOf(place), '.kimi-code'), 'mcp.json'),
  label: 'Kimi Code',
  howToStart: 'type /skill:kairos-run and your request',
  agentText({ role, name, description, prompt, tools }) {
    const offered = [...(role === ORCHESTRATOR ? ['Agent'] : []), ...tools.map((tool) => `mcp__${SERVER}__${tool}`)];
    return markdown({ name, description, tools: offered }, prompt);
  },
};

export const cursor: Editor = {
  ...USUAL,
  // Cursor starts servers in the home folder.
  ...inFolder((place) => join(rootOf(place), '.cursor'), 'mcp.json', '--project', '${workspaceFolder}'),
  label: 'Cursor',
  provider: 'cursor',
  agentText: ({ name, description, prompt, model, effort }) =>
    markdown({ name, description, model: model ? `${model}[effort=${effort}]` : 'inherit' }, prompt),
};

export const jetbrains: Editor = {
  ...USUAL,
  ...inFolder((place) => join(rootOf(place), '.junie'), 'mcp/mcp.json'),
  label: 'Junie',
  agentText: ({ name, description, prompt }) =>
    markdown(
      {
        name,
        description,
        disallowedTools: ['Bash', 'Edit', 'Write'],
        mcpServers: [SERVER],
        allowPromptArgument: true,
      },
      prompt,
    ),
};

function vscodeSettings(place: Place): string {
  if (place) return join(place.root, '.vscode');
  return join(
    process.platform === 'darwin' ? join(homedir(), 'Library/Application Support') : configHome(),
    'Code/User',
  );
}

export const vscode: Editor = {
  ...USUAL,
  label: 'VS Code',
  provider: 'copilot',
  howToStart: `pick ${agentName(ORCHESTRATOR)} in the chat's list of agents`,
  folder: (place) => join(rootOf(place), place ? '.github' : '.copilot'),
  agentPath: (role) => `agents/${agentName(role)}.agent.md`,
  agentText({ role, name, description, prompt, tools, model, effort }) {
    const offered = [...(role === ORCHESTRATOR ? ['agent'] : []), ...tools.map((tool) => `${SERVER}/${tool}`)];
    return markdown({ name, description, model, 'reasoning-effort': effort, tools: offered }, prompt);
  },
  entries: (place, { server: [command, ...args] }) => [
    jsonObject(join(vscodeSettings(place), 'mcp.json'), ['servers', SERVER], {
      type: 'stdio',
      command,
      args: [...args, '--project', '${workspaceFolder}'],
    }),
  ],
};
