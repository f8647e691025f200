import { UsageError } from '../lib/errors.ts';
import { suggest } from '../lib/nearest.ts';
import type { Settings } from '../settings/settings.ts';
import type { Repo } from '../lib/repo.ts';
import { requireClaudeAccount } from './claude/account.ts';
import { userServers } from './claude/servers.ts';
import { extrasFor } from './extras.ts';
import { admitGrok, refuseDrift } from './profile/adapters.ts';
import { PROFILE_FILE } from './profile/profile.ts';
import { requireProgram } from './program.ts';
import { findProvider, type Provider, providerNames } from './providers.ts';
import type { Route } from '../engine/host.ts';

export interface Needs {
  writes: boolean;
  commands: boolean;
}

interface Context {
  repo: Repo;
  settings: Settings;
}

/** SoTOHE's own limits on where a profile may send a capability. */
const ONLY_ON: Record<string, string[]> = { 'dry-fix-lead': ['codex', 'grok'], 'pr-reviewer': ['codex'] };

/** Checks a route against the repo and the settings, without looking at this machine's programs and accounts. */
export function admitRoute(route: Route, needs: Needs, { repo, settings }: Context): Provider {
  const { role = 'This role', provider: name, effort, source } = route;
  const provider = findProvider(name, settings);
  const reroute = `Change ${source === 'default' || source === 'this run' ? 'its model' : source}.`;
  if (!provider)
    throw new UsageError(`${role}: unknown provider "${name}" (${source}).`, suggest(name, providerNames(settings)));
  if (!provider.efforts.includes(effort)) {
    throw new UsageError(
      `${role}: ${provider.label} has no effort "${effort}".`,
      `Give it one of ${provider.efforts.join(', ')} in ${PROFILE_FILE}.`,
    );
  }
  const allowed = source === PROFILE_FILE ? ONLY_ON[role] : undefined;
  if (allowed?.includes(name) === false)
    throw new UsageError(`A profile may send ${role} only to ${allowed.join(' or ')}.`, reroute);
  if (name === 'grok') admitGrok(repo, route, needs.writes);
  const { web, servers } = extrasFor(role, settings);
  if ((web || servers.length > 0) && name !== 'claude' && name !== 'codex') {
    const line = settings.source('tools.<role>', role);
    throw new UsageError(
      `${role}: ${provider.label} can't be given the tools that ${line} names.`,
      'Route the role to Claude or Codex, or remove that line.',
    );
  }
  return provider;
}

/** Checks a route for `capability exec`. */
export function admitExec(
  route: Route,
  capability: Needs & { role: string; mode: string },
  context: Context & { inHost: boolean },
): void {
  const { role, mode } = capability;
  if (mode === 'typed-pipeline') {
    throw new UsageError(
      `${role} is a typed-pipeline capability: only a flow can use its result.`,
      'Start one: kairos track, kairos run or kairos review',
    );
  }
  admitRoute(route, capability, context);
  // In other cases a subagent of the same name is not used for this call, so it need not match.
  if (context.inHost || route.source === PROFILE_FILE) refuseDrift(context.repo, role, route);
}

let sandboxWorks = false;

async function requireSandbox({ label }: Provider): Promise<void> {
  const problem = sandboxWorks ? undefined : await (await import('../workspace/sandbox.ts')).sandboxProblem();
  if (problem)
    throw new UsageError(
      `${label} runs only inside the sandbox. ${problem}`,
      'To run it unconfined, put "sandbox: off" in ~/.kairos-cfg/config.',
    );
  sandboxWorks = true;
}

/** Throws, before anything is paid, where a route can't serve a role. There is no fallback to another route. */
export async function admit(route: Route, needs: Needs, context: Context): Promise<void> {
  const provider = admitRoute(route, needs, context);
  if (route.provider === 'claude') {
    requireClaudeAccount();
    userServers(extrasFor(route.role, context.settings).servers);
    return;
  }
  await requireProgram(provider);
  if (route.provider !== 'codex' && context.settings.get('sandbox') === 'on') await requireSandbox(provider);
}
