import { homedir } from 'node:os';
import { join } from 'node:path';
import { type Contract, loadContract } from '../contracts/contract.ts';
import type { Route } from '../engine/host.ts';
import { extrasFor } from '../hosts/extras.ts';
import { routeFor } from '../hosts/routing.ts';
import { readText } from '../lib/files.ts';
import { roleNames, ROLES_DIRECTORY } from '../settings/roles.ts';
import { loadSettings, type Settings } from '../settings/settings.ts';
import type { EditorAgent, Place } from './formats/types.ts';
import {
  AGENT_TOOLS,
  agentName,
  fastTwin,
  isClaudeAlias,
  isCore,
  ORCHESTRATOR,
  RELAY_TOOLS,
  SHARED_AGENTS,
} from './names.ts';

export const editorText = (name: 'relay' | 'agent' | 'alone'): string =>
  readText(join(ROLES_DIRECTORY, '_editor', `${name}.md`))?.trim() ?? '';

type Job = Pick<Contract, 'role' | 'description' | 'writes' | 'commands'>;

function toolsOf({ role, writes, commands }: Job): string[] {
  const may = { alone: isCore(role), reads: true, writes, commands, installs: writes && commands };
  return Object.entries(AGENT_TOOLS).flatMap(([need, tools]) => (may[need as keyof typeof may] ? tools : []));
}

function specialist(contract: Job, settings: Settings, { model, effort }: Partial<Route>): EditorAgent {
  const { role, description } = contract;
  const alone = isCore(role) ? [editorText('alone').replace('{role}', role)] : [];
  return {
    role,
    name: agentName(role),
    description: isCore(role) ? `${description} Use only when named.` : 'Only for when the Kairos engine names it.',
    prompt: [editorText('agent'), ...alone].join('\n\n'),
    tools: toolsOf(contract),
    extras: extrasFor(role, settings),
    model,
    effort,
  };
}

/** An agent's file only says how to fetch its briefing. The briefing holds the role's contract, which is so kept in one place. */
export function editorAgents(provider: string | undefined, place: Place, sharesAgents = false): EditorAgent[] {
  const settings = loadSettings(place);
  const repo = place ?? { root: homedir(), gitDirectory: '' };
  const onClaude = provider === 'claude';
  const orchestrator: EditorAgent = {
    role: ORCHESTRATOR,
    name: agentName(ORCHESTRATOR),
    description: 'Takes a request or an issue through Kairos. Use only when the person asks for Kairos.',
    prompt: editorText('relay'),
    tools: RELAY_TOOLS,
    extras: { web: false, servers: [] },
    ...(onClaude && { model: 'sonnet', effort: 'low' }),
  };
  const specialists = roleNames().flatMap((role) => {
    const contract = loadContract(role);
    const routed = (tier: 'fast' | 'final') => routeFor(role, contract, { repo, settings, tier });
    const [route, fast] = [routed('final'), routed('fast')];
    const agent = specialist(contract, settings, route.provider === provider ? route : onClaude ? contract : {});
    if (fast.provider !== provider || fast.model === agent.model || (onClaude && isClaudeAlias(fast.model)))
      return agent;
    // This model can be set only in an agent's file, so the fast tier gets a second file.
    return [agent, specialist({ ...contract, role: fastTwin(role) }, settings, fast)];
  });
  if (!sharesAgents) return [orchestrator, ...specialists];

  const shared = Object.values(SHARED_AGENTS).map((role) => {
    const contract = { role, description: '', writes: role === SHARED_AGENTS.writer, commands: true };
    return specialist(contract, settings, { model: 'sonnet', effort: 'medium' });
  });
  const needOwnFile = specialists.filter(
    ({ model = '', extras }) => !isClaudeAlias(model) || extras.web || extras.servers.length > 0,
  );
  return [{ ...orchestrator, starts: [...shared, ...needOwnFile].map(({ role }) => role) }, ...specialists, ...shared];
}
