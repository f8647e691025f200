import { loadContract } from '../contracts/contract.ts';
import type { Route } from '../engine/host.ts';
import { UsageError } from '../lib/errors.ts';
import type { Repo } from '../lib/repo.ts';
import { EDITORS } from './editors.ts';
import { installedAgent } from './installed.ts';
import {
  agentName,
  claudeNames,
  type EditorName,
  fastTwin,
  isClaudeAlias,
  ORCHESTRATOR,
  SHARED_AGENTS,
} from './names.ts';

export interface EditorOptions {
  host: EditorName;
  /** The folder of the Claude Code plugin that started the server. */
  plugin?: string;
  patience?: number;
}

/** The editor that started this server. */
export interface HostEditor {
  /** How long a tool call may take before it answers "not yet". */
  patienceMs: number;
  /** Whether a form shows only its first lines, so that a hook has to show the gate before it. */
  cutsForms: boolean;
  agentOf(role: string): string;
  /** What a person types there to go on with a run. */
  resumeCommand: string;
  /** A role that nobody routed runs on the editor's own model. */
  reroute: (route: Route) => Route;
  /** Whether the editor's agents take this route. Any other is run directly. */
  serves(route: Route): boolean;
  /** Throws where a route that is run directly would get a key without its address. */
  requireVariables?: (repo: Repo) => void;
  /** What the editor is to start. Throws where its agent would run on another model than the route's. */
  dispatch(route: Route, repo: Repo): { agent: string; model?: string; effort?: string };
}

export const EDITORS_OWN = "the editor's model";

/** A role's own model, and the one that a flow escalates to, are Claude models only by default. */
const isUnrouted = ({ provider, source }: Route) => provider === 'claude' && ['default', 'this run'].includes(source);

export function describeEditor({ host, plugin, patience }: EditorOptions): HostEditor {
  const editor = EDITORS[host];
  const isClaude = host === 'claude';
  const agentOf = isClaude ? claudeNames(plugin ? 'plugin' : 'copy').agent : agentName;

  /** The plugin's orchestrator lists only the shared agents, and the roles that need a file of their own. */
  function sharedAgentFor(role: string, repo: Repo, folder: string): string {
    const listed = /Agent\((.*?)\)/.exec(installedAgent(editor, [folder], ORCHESTRATOR)?.text ?? '')?.[1]?.split(', ');
    if (!listed || listed.includes(agentOf(role))) return role;
    return SHARED_AGENTS[loadContract(role, repo).writes ? 'writer' : 'reader'];
  }

  return {
    patienceMs: 1000 * (patience ?? editor.patience),
    cutsForms: isClaude,
    agentOf,
    resumeCommand: isClaude ? '/kairos:resume' : 'kairos-resume',
    requireVariables: editor.requireVariables,
    reroute: (route) => (!isClaude && isUnrouted(route) ? { ...route, provider: host, model: EDITORS_OWN } : route),
    serves: ({ provider, model }) => provider === editor.provider || model === EDITORS_OWN,
    dispatch({ role = '', model, effort, source }, repo) {
      const agent = agentOf(role);
      if (model === EDITORS_OWN) return { agent };
      const folders = plugin ? [plugin] : [editor.folder(repo), editor.folder(undefined)];
      const file = installedAgent(editor, folders, role);
      if (file?.edited && source === 'default') return { agent };
      if (isClaude && isClaudeAlias(model))
        return { agent: agentOf(plugin ? sharedAgentFor(role, repo, plugin) : role), model, effort };
      const pinned = [role, fastTwin(role)].find((name) => installedAgent(editor, folders, name)?.model === model);
      if (pinned) return { agent: agentOf(pinned), effort: isClaude ? effort : undefined };
      throw new UsageError(
        `${role} is routed to ${model} (${source}), and ${file ? `${file.path} names ${file.model ?? 'no model'}` : 'has no agent file'}.`,
        `Write the agents again with \`kairos install ${host}${isClaude && !plugin ? ' --copy' : ''}\`, then restart ${editor.label}.`,
      );
    },
  };
}
