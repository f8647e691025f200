import { UsageError } from '../lib/errors.ts';
import type { Settings } from '../settings/settings.ts';
import type { Repo } from '../lib/repo.ts';
import { findProvider } from './providers.ts';
import { supervise } from './session.ts';
import type { Host, Route } from '../engine/host.ts';

/** Loads the host for a route. A sandboxed agent program can't read `repo`. */
export async function hostFor(route: Route, { settings, repo }: { settings: Settings; repo?: Repo }): Promise<Host> {
  const provider = findProvider(route.provider, settings);
  if (!provider) throw new UsageError(`There is no provider "${route.provider}".`);
  if (route.provider === 'claude' || route.provider === 'codex') {
    const converse =
      route.provider === 'claude'
        ? (await import('./claude/host.ts')).callClaude
        : (await import('./codex/host.ts')).callCodex;
    return { call: (call) => supervise(call, settings, (session) => converse(call, session, provider)) };
  }
  return (await import('./acp/host.ts')).acpHost(route, { provider, settings, repo });
}
