import { UsageError } from '../errors.ts';
import type { Settings } from '../settings/settings.ts';
import { findProvider } from './providers.ts';
import type { Host, Route } from './types.ts';

/** The host that serves a route. Each is loaded only when a role needs it. */
export async function hostFor(route: Route, { settings }: { settings: Settings }): Promise<Host> {
  if (route.provider === 'claude') return (await import('./claude/host.ts')).claudeHost(settings);
  const provider = findProvider(route.provider, settings);
  if (provider && route.provider === 'codex') return (await import('./codex/host.ts')).codexHost(provider, settings);
  throw new UsageError(`There is no host for "${route.provider}".`);
}
