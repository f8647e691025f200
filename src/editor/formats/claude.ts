import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { packageRoot } from '../../lib/paths.ts';
import { quote } from '../../workspace/commands/quote.ts';
import { jsonItems, jsonObject, jsonValue } from '../install/json-entry.ts';
import { unixLines } from '../mark.ts';
import { MOD_TOOL } from '../mod/messages.ts';
import { ALL_TOOLS, agentName, type ClaudeLayout, claudeNames, isTeam, ORCHESTRATOR, SERVER } from '../names.ts';
import { markdown } from './shared.ts';
import type { Editor, Entry, Launch, Place } from './types.ts';

const userFolder = () => process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude');
const folder = (place: Place) => (place ? join(place.root, '.claude') : userFolder());

/** In a project, hooks and the default agent go in the uncommitted settings, since a teammate may not have Kairos. */
export const claudeSettingsPath = (place: Place): string =>
  join(folder(place), place ? 'settings.local.json' : 'settings.json');

export function claudeHooks(layout: ClaudeLayout, { hook }: Launch) {
  const hooks = [{ type: 'command', command: [...hook, layout].map(quote).join(' ') }];
  const { toolPrefix } = claudeNames(layout);
  return {
    PreToolUse: [
      { matcher: `^(Agent|Task|SendMessage|Bash|Edit|Write|NotebookEdit|${toolPrefix}(?!${MOD_TOOL})\\w+)$`, hooks },
    ],
    PostToolUse: [{ matcher: `^${toolPrefix}(start|next|begin|show|submit_result)$`, hooks }],
    SubagentStop: [{ hooks }],
  };
}

export const MOD_FILE = 'mod.js';
export const modSource = (plugin: string): string =>
  readFileSync(join(packageRoot, 'dist', MOD_FILE), 'utf8').replaceAll('PLUGIN_NAME', plugin);

/** Only a plugin can hold a mod. Claude Code loads a plugin that it finds among the skills. */
function modEntries(place: Place): Entry[] {
  const plugin = 'kairos-mod';
  const path = (name: string) => join(folder(place), 'skills', plugin, name);
  const source = modSource(plugin);
  return [
    jsonValue(path('.claude-plugin/plugin.json'), ['name'], plugin, () => true),
    jsonValue(path('hooks/hooks.json'), ['modules'], [`./${MOD_FILE}`], () => true),
    {
      path: path(`hooks/${MOD_FILE}`),
      replaces: (text) => text !== '',
      add: (text) => (unixLines(text) === source ? text : source),
      remove: () => '',
    },
  ];
}

const isOurHook = (item: unknown) => /(kairos-hook|dist\/hook\.cjs'?) copy"/.test(JSON.stringify(item));

export function claudeFormat(layout: ClaudeLayout): Editor {
  const { agent, toolPrefix } = claudeNames(layout);
  const startable = (roles: string[]) => (roles.length > 0 ? `Agent(${roles.map(agent).join(', ')})` : 'Agent');
  const ours = (tools: string[]) => tools.map((tool) => toolPrefix + tool);
  return {
    label: 'Claude Code',
    provider: 'claude',
    // Anyone may edit a copy's agents, so there each role is served by its own.
    sharesAgents: layout === 'plugin',
    patience: 100,
    howToStart: `claude --agent ${agent(ORCHESTRATOR)}`,
    folder,
    agentPath: (role) => `agents/${isTeam(role) ? 'team/' : ''}${agentName(role)}.md`,
    agentText({ role, starts = [], name, description, prompt, tools, extras, model, effort }) {
      const offered = [
        ...(role === ORCHESTRATOR ? [startable(starts), 'SendMessage'] : []),
        // Every session's prompt lists each agent's tools. Naming the whole server, less `disallowedTools`, keeps that list short.
        toolPrefix.slice(0, -2),
        ...(extras.web ? ['WebSearch', 'WebFetch'] : []),
        ...extras.servers.map((server) => `mcp__${server}`),
      ];
      const disallowedTools = ours(ALL_TOOLS.filter((tool) => !tools.includes(tool))).join(', ');
      const head = { name, description, model, effort, tools: offered.join(', '), disallowedTools };
      // A briefing holds the project's conventions already.
      return markdown({ ...head, omitClaudeMd: true }, prompt);
    },
    commandFiles(command) {
      const head = {
        description: command.description,
        'argument-hint': command.argumentHint,
        'allowed-tools': ours(command.tools).join(', '),
        'disable-model-invocation': true,
      };
      const name = layout === 'plugin' ? command.name.replace(/^kairos:/, '') : command.name;
      const path = command.name.includes(':') ? `commands/${name.replace(':', '/')}.md` : `skills/${name}/SKILL.md`;
      return { [path]: markdown(command.name.includes(':') ? head : { name, ...head }, command.prompt('$ARGUMENTS')) };
    },
    entries(place, launch) {
      const [command, ...args] = launch.server;
      const servers = place
        ? join(place.root, '.mcp.json')
        : join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json');
      const settings = claudeSettingsPath(place);
      return [
        jsonObject(servers, ['mcpServers', SERVER], { command, args }),
        ...Object.entries(claudeHooks(layout, launch)).map(([event, items]) =>
          jsonItems(settings, ['hooks', event], items, isOurHook),
        ),
        ...modEntries(place),
        ...(place ? [jsonItems(settings, ['enabledMcpjsonServers'], [SERVER], (item) => item === SERVER)] : []),
      ];
    },
  };
}
