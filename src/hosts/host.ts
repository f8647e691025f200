import type { Settings } from '../settings/settings.ts';
import type { Host, Route } from './types.ts';

/** The host that serves a route. Each is loaded only when a role needs it. */
export async function hostFor(_route: Route, { settings }: { settings: Settings }): Promise<Host> {
  return (await import('./claude/host.ts')).claudeHost(settings);
}
