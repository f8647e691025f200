import { EDITORS } from '../editor/editors.ts';
import { installedAgent } from '../editor/installed.ts';
import { agentName, claudeNames, type EditorName } from '../editor/names.ts';
import { UsageError } from '../errors.ts';
import type { Route } from '../hosts/types.ts';
import type { Repo } from '../workspace/repo.ts';

export interface SeatOptions {
  host: EditorName;
  /** The folder of the Claude Code plugin that started the server. */
  plugin?: string;
  patience?: number;
}

/** The editor that the server sits in. */
export interface Seat {
  /** How long a tool call may take before it answers "not yet". */
  patienceMs: number;
  /** Whether a form shows only its first lines, so that a hook has to show the gate before it. */
  cutsForms: boolean;
  agentOf(role: string): string;
  /** A role that nobody routed runs on the editor's own model. */
  reroute: (route: Route) => Route;
  /** Whether the editor's agents take this route. Any other is run directly. */
  serves(route: Route): boolean;
  /** What the editor is to start. Throws where its agent would run on another model than the route's. */
  dispatch(route: Route, repo: Repo): { agent: string; model?: string; effort?: string };
}

const EDITORS_OWN = "the editor's model";

/** All that Claude Code takes as the model of a single call. */
const CLAUDE_ALIAS = /^(opus|sonnet|haiku|fable)$/;

export function seatIn({ host, plugin, patience }: SeatOptions): Seat {
  const editor = EDITORS[host];
  const isClaude = host === 'claude';
  const agentOf = isClaude ? claudeNames(plugin ? 'plugin' : 'copy').agent : agentName;
  return {
    patienceMs: 1000 * (patience ?? editor.patience),
    cutsForms: isClaude,
    agentOf,
    reroute: (route) =>
      isClaude || route.source !== 'default' ? route : { ...route, provider: host, model: EDITORS_OWN },
    serves: ({ provider, model }) => provider === editor.provider || model === EDITORS_OWN,
    dispatch({ role = '', model, effort, source }, repo) {
      const agent = agentOf(role);
      if (model === EDITORS_OWN) return { agent };
      const file = installedAgent(editor, plugin ? [plugin] : [editor.folder(repo), editor.folder(undefined)], role);
      if (file?.edited && source === 'default') return { agent };
      if (isClaude && CLAUDE_ALIAS.test(model)) return { agent, model, effort };
      if (file?.model === model) return { agent, effort: isClaude ? effort : undefined };
      throw new UsageError(
        `${role} is routed to ${model} (${source}), and ${file ? `${file.path} names ${file.model ?? 'no model'}` : 'has no agent file'}.`,
        `Write the agents again with \`kairos install ${host}${isClaude && !plugin ? ' --copy' : ''}\`, then restart ${editor.label}.`,
      );
    },
  };
}
