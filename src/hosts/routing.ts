import type { Settings } from '../settings/settings.ts';
import type { Repo } from '../workspace/repo.ts';
import type { Route } from './types.ts';

export interface RoutingContext {
  repo: Repo;
  settings: Settings;
  tier?: 'fast' | 'final';
  /** From a flag or an escalation. */
  model?: string;
}

export function routeFor(role: string, defaults: { model: string; effort: string }, context: RoutingContext): Route {
  const { settings, model } = context;
  return {
    provider: 'claude',
    model: model ?? settings.get('model.<role>', role) ?? defaults.model,
    effort: defaults.effort,
    source: model ? 'this run' : (settings.source('model.<role>', role) ?? 'default'),
  };
}
