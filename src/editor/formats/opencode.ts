import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { jsonObject } from '../install/json-entry.ts';
import { agentName, ORCHESTRATOR, SERVER } from '../names.ts';
import { configHome, flatName, markdown, markdownAgentPath, USUAL_PATIENCE } from './shared.ts';
import type { Editor, Place } from './types.ts';

const folder = (place: Place) => (place ? join(place.root, '.opencode') : join(configHome(), 'opencode'));

export const opencode: Editor = {
  label: 'OpenCode',
  provider: 'opencode',
  patience: USUAL_PATIENCE,
  howToStart: `opencode --agent ${agentName(ORCHESTRATOR)}`,
  folder,
  agentPath: markdownAgentPath,
  agentText({ role, description, prompt, tools, model, effort }) {
    const leads = role === ORCHESTRATOR;
    const allowed = [...(leads ? ['task'] : []), ...tools.map((tool) => `${SERVER}_${tool}`)];
    const permission = { '*': 'deny', ...Object.fromEntries(allowed.map((tool) => [tool, 'allow'])) };
    return markdown({ description, mode: leads ? 'primary' : 'subagent', model, variant: effort, permission }, prompt);
  },
  commandFiles(command) {
    const head = { description: command.description, agent: command.relays ? agentName(ORCHESTRATOR) : undefined };
    return { [`commands/${flatName(command)}.md`]: markdown(head, command.prompt('$ARGUMENTS')) };
  },
  entries(place, { server }) {
    const path = join(place?.root ?? folder(place), 'opencode.json');
    return [
      jsonObject(existsSync(`${path}c`) ? `${path}c` : path, ['mcp', SERVER], { type: 'local', command: server }),
    ];
  },
};
