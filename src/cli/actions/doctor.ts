import { editorProblems, installedEditors } from '../../editor/doctor.ts';
import { EDITORS } from '../../editor/editors.ts';
import { EXIT, KairosError, messageOf } from '../../lib/errors.ts';
import { admit, admitRoute, describeAccount } from '../../hosts/admission.ts';
import { builtInProvider } from '../../hosts/providers.ts';
import { routeFor } from '../../hosts/routing.ts';
import { describeEditor } from '../../mcp/editor.ts';
import { loadContract } from '../../contracts/contract.ts';
import { roleNames } from '../../settings/roles.ts';
import { loadSettings } from '../../settings/settings.ts';
import { projectCommands } from '../../workspace/commands/detect.ts';
import { requireIdentity } from '../../workspace/commits.ts';
import { git } from '../../workspace/git.ts';
import { findRepo } from '../../workspace/repo.ts';
import type { Repo } from '../../lib/repo.ts';
import { sandboxProblem } from '../../workspace/sandbox.ts';
import type { Output } from '../../app/text/output.ts';
import { green, plain, red, yellow } from '../../lib/style.ts';

interface Diagnosis {
  name: string;
  state: 'ok' | 'warning' | 'problem';
  detail: string;
}

type Observation = Omit<Diagnosis, 'name'>;

const ok = (detail: string): Observation => ({ state: 'ok', detail });
const warning = (detail: string): Observation => ({ state: 'warning', detail });
const problem = (error: unknown): Observation => ({
  state: 'problem',
  detail: [messageOf(error), error instanceof KairosError && error.hint].filter(Boolean).join(' '),
});

/** `merge-tree --write-tree` came with this version. */
const OLDEST_GIT = '2.38';

async function gitVersion(): Promise<Observation[]> {
  const version = (await git('.', ['--version'])).replace('git version ', '');
  return [
    version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) < 0
      ? problem(`${version} is too old. Install ${OLDEST_GIT} or newer.`)
      : ok(version),
  ];
}

async function sandbox(repo: Repo | undefined): Promise<Observation[]> {
  if (loadSettings(repo).get('sandbox') === 'off')
    return [warning("off in your settings: agents' commands can reach all that you can")];
  const missing = await sandboxProblem({ thorough: true });
  return [missing ? warning(missing) : ok('ready')];
}

function settings(repo: Repo | undefined): Observation[] {
  const { warnings, proposals } = loadSettings(repo);
  const found = [
    ...warnings,
    ...proposals.map(({ key, source }) => `${source}: "${key}" waits for your yes, which the next run asks for`),
  ];
  return found.length > 0 ? found.map(warning) : [ok('valid')];
}

function checks(repo: Repo): Observation[] {
  const commands = projectCommands(repo.root, loadSettings(repo));
  const found = Object.entries(commands).map(([name, command]) => ok(`${name}: ${command}`));
  return commands.test
    ? found
    : [...found, warning('no test command was found, so runs end unverified. Set `test` in .kairos-cfg/config.')];
}

/** An editor brings its own account, so what only the terminal lacks is no fault of a person who works in one. */
async function roles(repo: Repo): Promise<Observation[]> {
  const context = { repo, settings: loadSettings(repo) };
  const editors = installedEditors(repo).map((host) => ({
    label: EDITORS[host].label,
    host: describeEditor({ host }),
  }));
  const providers = new Set<string>();
  const found = new Map<string, Observation>();
  for (const contract of roleNames().map((role) => loadContract(role, repo))) {
    const route = routeFor(contract.role, contract, context);
    providers.add(route.provider);
    const inside = editors.filter(({ host }) => host.serves(host.reroute(route))).map(({ label }) => label);
    try {
      if (builtInProvider(route.provider)) admitRoute(route, contract, context);
      await admit(route, contract, context).catch((error) => {
        if (inside.length === 0) throw error;
        const detail = `runs work inside ${inside.join(' and ')}, but not from a terminal. ${messageOf(error)}`;
        found.set(detail, warning(detail));
      });
    } catch (error) {
      found.set(messageOf(error), problem(error));
    }
  }
  return found.size > 0 ? [...found.values()] : [ok(`every role can be served, by ${[...providers].join(' and ')}`)];
}

export async function doctor(): Promise<Output> {
  const repo = await findRepo().catch(() => undefined);
  const examinations: Record<string, () => Observation[] | Promise<Observation[]>> = {
    node: () => [ok(`${process.version} on ${process.platform}`)],
    git: gitVersion,
    settings: () => settings(repo),
    sandbox: () => sandbox(repo),
    account: () => [ok(describeAccount())],
    ...(repo
      ? {
          identity: () => requireIdentity(repo).then(() => [ok('git knows who you are')]),
          checks: () => checks(repo),
          roles: () => roles(repo),
          editors: async () => (await editorProblems(repo)).map(warning),
        }
      : { repo: () => [warning('this folder is in no git repository, so no project was looked at')] }),
  };
  const found: Diagnosis[] = [];
  for (const [name, examine] of Object.entries(examinations)) {
    const findings = await Promise.resolve()
      .then(examine)
      .catch((error) => [problem(error)]);
    // Broken settings would be reported by everything that reads them.
    found.push(
      ...findings
        .filter(({ detail }) => found.every((earlier) => earlier.detail !== detail))
        .map((finding) => ({ name, ...finding })),
    );
  }
  const marks = { ok: green('✓'), warning: yellow('!'), problem: red('✗') };
  const healthy = found.every(({ state }) => state !== 'problem');
  return {
    json: { ok: healthy, checks: found },
    text: found.map(({ name, state, detail }) => `${marks[state]} ${name.padEnd(9)} ${plain(detail)}`).join('\n'),
    exitCode: healthy ? EXIT.ok : EXIT.failed,
  };
}
