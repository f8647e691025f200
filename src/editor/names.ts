export const EDITOR_NAMES = ['claude', 'opencode', 'kimi', 'cursor', 'vscode', 'jetbrains', 'codex'] as const;
export type EditorName = (typeof EDITOR_NAMES)[number];

export type ClaudeLayout = 'plugin' | 'copy';

export const SERVER = 'kairos';
export const ORCHESTRATOR = 'orchestrator';

export const RELAY_TOOLS = ['start', 'next', 'show', 'setup'];

/** What the tool `start` can start. */
export const COMMAND_NAMES = [
  'run',
  'resume',
  'revise',
  'ask',
  'tell',
  'back',
  'stop',
  'merge',
  'pr',
  'review',
  'post',
  'impact',
  'triage',
  'context',
  'retro',
  'improve',
  'audit',
  'brain',
  'track:start',
  'track:spec-design',
  'track:diagnose',
  'track:continue',
  'track:type-design',
  'track:impl-plan',
  'track:implement',
  'track:review',
  'track:dry',
] as const;
export type CommandName = (typeof COMMAND_NAMES)[number];

/** The tools of the editor's agents, by what a role must be allowed to get them. */
export const AGENT_TOOLS = {
  alone: ['begin'],
  reads: ['briefing', 'more', 'read', 'list', 'search', 'submit_result'],
  writes: ['write', 'edit'],
  commands: ['run'],
  installs: ['add_packages'],
};

export const ALL_TOOLS = [...RELAY_TOOLS, ...Object.values(AGENT_TOOLS).flat()];

/**
 * In the Claude Code plugin, these two take the briefings of all roles. The orchestrator pays for the list of the
 * agents that it can start in each request, and a briefing holds all that differs between roles.
 */
export const SHARED_AGENTS = { reader: 'reader', writer: 'writer' };

/** The reply to an agent's accepted result. */
export const WORK_ENDED = 'Kairos has your result, and needs no report. Stop now.';

/** The roles that a person can start by name. The others work only inside their flow. */
export const CORE_ROLES = [
  'context-extractor',
  'impact-assessment',
  'bug-triage',
  'pm',
  'architect',
  'implementer-tdd',
  'implementer-coder',
  'code-reviewer',
  'security-reviewer',
  'test-verifier',
  'qa-plan',
  'release-planner',
  'documentation',
  'retrospective',
  'improvement-advisor',
  'dependency-audit',
] as const;
export type CoreRole = (typeof CORE_ROLES)[number];

export const isCore = (role: string): role is CoreRole => (CORE_ROLES as readonly string[]).includes(role);
export const isTeam = (role: string): boolean => role === 'implementer-lead' || role.startsWith('teammate-');

/** KAIROS's agents end in `-agent`. The brain's helpers and the track's capabilities don't. */
export const agentName = (role: string): string =>
  role === ORCHESTRATOR || isCore(role) || isTeam(role) ? `${role}-agent` : role;

export const fastTwin = (role: string): string => `${role}-fast`;

/** Claude Code accepts only these aliases as the model of a single subagent call. */
export const isClaudeAlias = (model: string): boolean => /^(opus|sonnet|haiku|fable)$/.test(model);

/** Claude Code prefixes a plugin's agents and tools with the plugin's name. */
export function claudeNames(layout: ClaudeLayout) {
  const inPlugin = layout === 'plugin';
  return {
    agent: (role: string) => (inPlugin ? `kairos:${isTeam(role) ? 'team:' : ''}` : '') + agentName(role),
    toolPrefix: `mcp__${inPlugin ? 'plugin_kairos_' : ''}${SERVER}__`,
  };
}
