import { loadContract } from '../contracts/contract.ts';
import { editorProblems, installedEditors } from '../editor/doctor.ts';
import { EDITORS } from '../editor/editors.ts';
import { describeEditor } from '../editor/host-editor.ts';
import type { CheckResult } from '../engine/evidence.ts';
import { admit, admitRoute } from '../hosts/admission.ts';
import { claudeAccount } from '../hosts/claude/account.ts';
import { builtInProvider } from '../hosts/providers.ts';
import { routeFor } from '../hosts/routing.ts';
import { EXIT, KairosError, messageOf } from '../lib/errors.ts';
import type { Repo } from '../lib/repo.ts';
import { green, plain, red, yellow } from '../lib/style.ts';
import { runBaseline } from '../proof/baseline.ts';
import { outcomeOf } from '../proof/describe.ts';
import { roleNames } from '../settings/roles.ts';
import { loadSettings } from '../settings/settings.ts';
import { requireBash } from '../workspace/commands/environment.ts';
import { requireIdentity } from '../workspace/commits.ts';
import { git, resolveCommit } from '../workspace/git.ts';
import { findRepo } from '../workspace/repo.ts';
import { sandboxProblem } from '../workspace/sandbox.ts';
import { sandboxFaults } from '../workspace/sandbox/trials.ts';
import { withProofContext } from './proof-context.ts';
import type { Output } from './text/output.ts';
import { describeNeed } from './text/proof.ts';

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

const SHOWN_LINES = 15;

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
  const faults = missing ? [missing] : await sandboxFaults();
  return faults.length > 0 ? faults.map(warning) : [ok('ready')];
}

function settings(repo: Repo | undefined): Observation[] {
  const { warnings, proposals } = loadSettings(repo);
  const found = [
    ...warnings,
    ...proposals.map(({ key, source }) => `${source}: "${key}" waits for your yes, which the next run asks for`),
  ];
  return found.length > 0 ? found.map(warning) : [ok('valid')];
}

function describeResult(check: CheckResult, isBroken: boolean): Observation {
  const outcome = `${check.command}: ${outcomeOf(check)}`;
  if (check.passed) return ok(outcome);
  const lastLines = (check.output ?? '')
    .split('\n')
    .filter((line) => !/^\s*(at |$)/.test(line))
    .slice(-SHOWN_LINES);
  const off = ['lint', 'typecheck'].includes(check.name) ? `, or put "${check.name}: off" in .git/kairos/config` : '';
  const advice = check.need ? describeNeed(check.need) : `A run will stop to ask about this. Fix it first${off}.`;
  const detail = [outcome, ...lastLines, advice].join('\n');
  return check.need || (isBroken && check.name === 'test') ? problem(detail) : warning(detail);
}

/** Runs the project's checks on the last commit, as a run does before it changes anything. */
async function checks(repo: Repo): Promise<Observation[]> {
  const head = await resolveCommit(repo.root, 'HEAD');
  if (!head) return [warning('there is no commit yet, so there is nothing to run')];
  const baseline = await withProofContext(repo, (context) => runBaseline(context, head));
  const found = baseline.checks.map((check) => describeResult(check, baseline.state === 'broken'));
  const hasTests = baseline.checks.some(({ name }) => name === 'test');
  return hasTests
    ? found
    : [...found, warning('no test ran, so runs end unverified. Set `test` in .kairos-cfg/config.')];
}

/** In a repo, the check of the roles says whether an account is missed. */
function account(repo: Repo | undefined): Observation[] {
  const { description } = claudeAccount();
  return description ? [ok(description)] : repo ? [] : [warning('no Claude account was found')];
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

export async function doctor(options: { checks?: boolean } = {}): Promise<Output> {
  const repo = await findRepo().catch(() => undefined);
  const examinations: Record<string, () => Observation[] | Promise<Observation[]>> = {
    node: () => [ok(`${process.version} on ${process.platform}`)],
    git: gitVersion,
    bash: () => {
      requireBash();
      return [];
    },
    settings: () => settings(repo),
    sandbox: () => sandbox(repo),
    account: () => account(repo),
    ...(repo
      ? {
          identity: () => requireIdentity(repo).then(() => [ok('git knows who you are')]),
          checks: () => (options.checks === false ? [] : checks(repo)),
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
    text: found
      .map(
        ({ name, state, detail }) =>
          `${marks[state]} ${name.padEnd(9)} ${plain(detail).replaceAll('\n', `\n${' '.repeat(12)}`)}`,
      )
      .join('\n'),
    exitCode: healthy ? EXIT.ok : EXIT.failed,
  };
}
