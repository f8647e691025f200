import type { Settings } from '../settings/settings.ts';
import type { Repo } from '../lib/repo.ts';
import { skillAdapter } from './profile/adapters.ts';
import { loadProfile, PROFILE_FILE } from './profile/profile.ts';
import type { Route } from '../engine/host.ts';

export interface RoutingContext {
  repo: Repo;
  settings: Settings;
  tier?: 'fast' | 'final';
  /** From a flag or an escalation. */
  model?: string;
}

const CLAUDE_MODEL = /^(opus|sonnet|haiku|fable|claude-[^/]*|arn:.*|[\w.-]*anthropic\.[^/]*)$/;

/** `codex:gpt-5.5` names its provider, as does a Claude model's name. Any other stays with the role's provider. */
function withModel(route: Route, typed: string, source: string, ownEffort: string): Route {
  const [, prefix, rest] = /^(?!arn:)([a-z][a-z-]*):(.+)/.exec(typed) ?? [];
  const provider = prefix ?? (CLAUDE_MODEL.test(typed) ? 'claude' : route.provider);
  const effort = provider === route.provider ? {} : { effort: ownEffort, effortSource: 'default' };
  return { ...route, provider, model: rest ?? typed, source, ...effort };
}

/** In order of priority: a flag, a `model.` line for this repo, the profile, one in the home folder, the role's default. */
export function routeFor(
  role: string,
  defaults: { model: string; effort: string; fastModel?: string },
  context: RoutingContext,
): Route {
  const { repo, settings, tier = 'final', model } = context;
  const row = loadProfile(repo, settings).get(role)?.[tier];
  let route: Route = {
    role,
    provider: row?.provider ?? 'claude',
    model: row?.model ?? ((tier === 'fast' && defaults.fastModel) || defaults.model),
    effort: row?.effort ?? defaults.effort,
    source: row ? PROFILE_FILE : 'default',
    effortSource: row?.effort ? PROFILE_FILE : 'default',
  };
  // A project's own contract may name a provider too.
  if (!row) route = withModel(route, route.model, route.source, defaults.effort);
  const [line, source = ''] = [settings.get('model.<role>', role), settings.source('model.<role>', role)];
  if (line && !(row && source.startsWith('~'))) route = withModel(route, line, source, defaults.effort);
  if (model) route = withModel(route, model, 'this run', defaults.effort);
  if (route.provider === 'grok') route.sandbox = skillAdapter(repo, role)?.fields.get('grok-sandbox');
  return route;
}
