import { admitRoute } from '../../hosts/admission.ts';
import { refuseDrift } from '../../hosts/profile/adapters.ts';
import { capabilityNames } from '../../hosts/profile/capabilities.ts';
import { loadCapability } from '../../hosts/profile/catalog.ts';
import { PROFILE_FILE } from '../../hosts/profile/profile.ts';
import { routeFor, type RoutingContext } from '../../hosts/routing.ts';
import { EXIT, KairosError } from '../../lib/errors.ts';
import type { Repo } from '../../lib/repo.ts';
import { bold, columns, plain, red, yellow } from '../../lib/style.ts';
import { loadSettings } from '../../settings/settings.ts';
import type { Output } from '../text/output.ts';

function rowFor(name: string, context: RoutingContext) {
  const capability = loadCapability(name, context);
  const [final, fast] = [routeFor(name, capability, context), routeFor(name, capability, { ...context, tier: 'fast' })];
  const { provider, model, effort, source, effortSource } = final;
  const tiered = fast.provider !== provider || fast.model !== model || fast.effort !== effort;
  const row = {
    name,
    provider,
    model,
    effort,
    source,
    effortSource,
    mode: capability.mode,
    writes: capability.writes,
    fast: tiered ? { provider: fast.provider, model: fast.model, effort: fast.effort } : undefined,
  };
  try {
    for (const route of [final, fast]) admitRoute(route, capability, context);
    if (source === PROFILE_FILE) refuseDrift(context.repo, name, final);
    return { ...row, problem: undefined };
  } catch (error) {
    if (!(error instanceof KairosError)) throw error;
    return { ...row, problem: [error.message, error.hint].filter(Boolean).join(' ') };
  }
}

export async function list(repo: Repo): Promise<Output> {
  const settings = loadSettings(repo);
  const rows = capabilityNames(repo)
    .sort()
    .map((name) => rowFor(name, { repo, settings }));
  const lines = rows.flatMap(({ name, provider, model, effort, source, effortSource, fast }) => [
    [name, provider, model, effort, source === effortSource ? source : `${source} (effort: ${effortSource})`],
    ...(fast ? [['  fast tier', fast.provider, fast.model, fast.effort, '']] : []),
  ]);
  const problems = rows.flatMap(({ problem }) => problem ?? []);
  return {
    json: { capabilities: rows, warnings: settings.warnings },
    text: [
      columns([['ROLE', 'PROVIDER', 'MODEL', 'EFFORT', 'FROM'].map(bold), ...lines.map((line) => line.map(plain))]),
      ...settings.warnings.map((warning) => `${yellow('warning:')} ${plain(warning)}`),
      ...problems.map((problem) => `${red('refused:')} ${plain(problem)}`),
    ].join('\n'),
    exitCode: problems.length > 0 ? EXIT.failed : EXIT.ok,
  };
}
