import type { Settings } from '../settings/settings.ts';

/** What a person's own `tools.<role>` line gives a role, beyond its files and commands. */
export interface Extras {
  web: boolean;
  /** MCP servers, by the names that they have in the host's own settings. */
  servers: string[];
}

export function extrasFor(role: string | undefined, settings: Settings): Extras {
  const names = settings.get('tools.<role>', role);
  return { web: names.includes('web'), servers: names.filter((name) => name !== 'web') };
}
