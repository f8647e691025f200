import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { loadSettings } from '../../src/settings/settings.ts';
import { removePaths } from '../../src/workspace/disk.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { needSandbox } from '../../test/support/programs.ts';
import { createProject, scratch, writeFiles } from '../../test/support/project.ts';
import { asUser, startRegistry } from '../../test/workspace/registry.ts';
import { median, milliseconds } from '../timing.ts';

const PACKAGES = 600;
const FILES_IN_A_PACKAGE = 50;
const NPM_CI = 'npm ci --offline --no-audit --no-fund';
const REPEATS = 3;

const range = (length) => Array.from({ length }, (_, index) => index);

/** Files of 100 bytes to 10 KB that compress about as well as code does, ten to a folder. */
function sourceFiles(seed, count) {
  const line = (text) => `exports.value_${createHash('md5').update(text).digest('hex')} = function () { return 1; };\n`;
  const file = (n) => range(1 + ((n * 37) % 12) ** 2).map((row) => line(`${seed} ${n} ${row % 40}`));
  return Object.fromEntries(range(count).map((n) => [`lib/${Math.floor(n / 10)}/${n}.js`, file(n).join('')]));
}

async function installedProject(registry, files) {
  const dependencies = Object.fromEntries(range(PACKAGES).map((n) => [`package-${n}`, '1.0.0']));
  const manifest = JSON.stringify({ dependencies });
  const project = createProject(
    { ...files, '.gitignore': 'node_modules', 'package.json': manifest },
    { commit: false },
  );
  writeFiles(project.home, registry.userSettings);
  await asUser(project, 'npm install --no-fund && git add -A && git -c gc.auto=0 commit -qm Start && git gc -q');
  return project;
}

/** Gives the time until a first sandboxed command has run in the worktree. A whole run goes on to its proof. */
async function timeOfRun(project, id, { whole = true } = {}) {
  const { repo } = project;
  const workspace = openWorkspace({ repo, settings: loadSettings(repo), id, branch: `kairos/${id}`, sandbox: true });
  const load = async (worktree) => {
    const { exitCode, output } = await worktree.run(`test -f node_modules/package-${PACKAGES - 1}/lib/0/0.js`);
    if (exitCode !== 0) throw new Error(`The worktree is not ready: ${output}`);
  };
  try {
    const head = project.git('rev-parse', 'HEAD');
    const time = await milliseconds(async () => load(await workspace.worktree('main', head)));
    if (whole) await workspace.withClean(head, load);
    return time;
  } finally {
    await workspace.close();
  }
}

/** By hand, in a new folder: with `git worktree add` or, where only the install counts, without. */
async function timeByHand(project, { withCheckout }) {
  const root = join(scratch(), 'worktree');
  const checkout = await milliseconds(() => asUser(project, `git worktree add -q --detach ${root}`));
  const install = await milliseconds(() => asUser({ ...project, root }, NPM_CI));
  if (!existsSync(join(root, 'node_modules/package-0'))) throw new Error('npm ci installed nothing.');
  await removePaths([root]);
  return install + (withCheckout ? checkout : 0);
}

/** Runs with an empty state directory, as on a machine where Kairos has not run. */
async function inNewState(work) {
  const before = process.env.XDG_STATE_HOME ?? '';
  const folder = scratch();
  process.env.XDG_STATE_HOME = folder;
  try {
    return await work();
  } finally {
    process.env.XDG_STATE_HOME = before;
    await removePaths([folder]);
  }
}

async function medianRatio(ours, theirs) {
  const ratios: number[] = [];
  for (const turn of range(REPEATS)) ratios.push((await ours(`run-${turn}`)) / (await theirs()));
  return median(ratios);
}

export default async function workspace() {
  needSandbox();
  const registry = await startRegistry();
  for (const n of range(PACKAGES)) registry.publish(`package-${n}`, sourceFiles(n, FILES_IN_A_PACKAGE));
  const small = await installedProject(registry, sourceFiles('small', 200));
  const large = await installedProject(registry, sourceFiles('large', 50_000));
  registry.close();

  const first = await medianRatio(
    (id) => inNewState(() => timeOfRun(small, id, { whole: false })),
    () => timeByHand(small, { withCheckout: false }),
  );
  const later = await inNewState(async () => {
    await timeOfRun(large, 'first');
    return medianRatio(
      (id) => timeOfRun(large, id),
      () => timeByHand(large, { withCheckout: true }),
    );
  });
  return [
    { measure: 'First worktree, 30,000 files of dependencies, over npm ci from cache', value: first, atMost: 0.5 },
    { measure: "Later run's worktree, 50,000 files more, over git worktree add + npm ci", value: later, atMost: 0.2 },
  ];
}
