import { UsageError } from '../lib/errors.ts';
import type { Settings } from '../settings/settings.ts';
import type { Repo } from '../lib/repo.ts';
import { findProvider } from './providers.ts';
import type { Host, Route } from '../engine/host.ts';

/** Loads the host for a route. A sandboxed agent program can't read `repo`. */
export async function hostFor(route: Route, { settings, repo }: { settings: Settings; repo?: Repo }): Promise<Host> {
  if (route.provider === 'claude') return (await import('./claude/host.ts')).claudeHost(settings);
  const provider = findProvider(route.provider, settings);
  if (!provider) throw new UsageError(`There is no provider "${route.provider}".`);
  if (route.provider === 'codex') return (await import('./codex/host.ts')).codexHost(provider, settings);
  return (await import('./acp/host.ts')).acpHost(route, { provider, settings, repo });
}
