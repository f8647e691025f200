import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitFiles, has, read, setUp, write } from './open.ts';

const PASSWORD = 'c0rrect/horse';

/** A command that leaves a process running in the background. Its connection closes when that process dies. */
async function daemon() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const connect = `net.connect(${server.address().port}, "127.0.0.1", () => console.log("up"))`;
  const dead = once(server, 'connection').then(([socket]) => once(socket.resume(), 'close'));
  return { command: `{ node -e '${connect}' & } | head -1`, dead: dead.then(() => Boolean(server.close())) };
}

test('a command ends with all that it started: at its exit, its time limit or an abort', async () => {
  const { workspace, base } = setUp({ a: '' });
  const worktree = await workspace.worktree('main', base);
  const [left, aborted] = [await daemon(), await daemon()];
  expect(await worktree.run(left.command)).toMatchObject({ exitCode: 0, output: 'up' });
  expect(await worktree.run('sleep 600', { timeoutMs: 50 })).toMatchObject({ timedOut: true, exitCode: 124 });

  const stop = new AbortController();
  const running = worktree.run(`${aborted.command}; sleep 600`, { signal: stop.signal, onLine: () => stop.abort() });
  await expect(running).rejects.toThrow('aborted');
  expect([await left.dead, await aborted.dead]).toEqual([true, true]);
});

test('nothing outlives an engine that is killed', async () => {
  const { command, dead } = await daemon();
  const program = `
    import { spawnOwned } from ${JSON.stringify(join(import.meta.dirname, '../../src/lib/processes.ts'))};
    spawnOwned('sh', ['-c', process.argv[1]], { env: process.env }).stdout.pipe(process.stdout);`;
  const args = ['--import=tsx', '--input-type=module', '--eval', program, `${command}; sleep 600`];
  const engine = spawn(process.execPath, args);
  await once(engine.stdout, 'data');
  engine.kill('SIGKILL');
  expect(await dead).toBe(true);
});

test('long output keeps its start and its end', async () => {
  const { workspace, base } = setUp({ a: '' });
  const { output } = await workspace.withClean(base, (clean) => clean.run('seq 100000; echo "$PWD/a:1"'));
  expect(output).toMatch(/^1\n2\n.*\[\d+ lines left out\].*\n100000\na:1$/s);
  expect(output.length).toBeLessThan(13_000);
});

test('an env file comes in only when named, and its values reach no output or commit', async () => {
  const { project, workspace, configure, open, base } = setUp({ a: '' });
  project.write({ '.env': `\uFEFFexport DB_PASSWORD="${PASSWORD}"\r\nPORT=5432\r\n` });
  const without = await (await workspace.worktree('main', base)).run('echo DB_PASSWORD is not set; false');
  expect(without.need).toMatchObject({ setting: 'env-files', value: '.env' });

  configure('env-files: .env');
  const worktree = await open().worktree('main', base);
  const { output } = await worktree.run('cat .env; cp .env copy; ln -s .env link');
  expect(output).toContain('DB_PASSWORD="[masked]"\nPORT=5432');
  const paths = ['.env', 'copy', 'link', '.git/config', 'a'];
  expect(paths.filter((path) => !worktree.isPrivate(path))).toEqual(['a']);

  const { commit } = await worktree.commit('Change');
  expect(project.git('ls-tree', '--name-only', commit)).toBe('a\ncopy\nlink');
  expect(project.git('cat-file', '--batch-all-objects', '--batch')).not.toContain(PASSWORD);
});

test.each([
  `# API_KEY=${PASSWORD}\nAPI_KEY=local`,
  `API_KEY=${PASSWORD}\nAPI_KEY=local`,
  `A=1\r  \r  API_KEY = '${PASSWORD}' # live\r`,
  `API_KEY=a#${PASSWORD}`,
  `{\n  "client_secret": "${PASSWORD}",\n  "id": 1\n}`,
])('a value is masked however it is typed: %j', async (text) => {
  const { project, workspace, base } = setUp({ a: '' }, { settings: 'env-files: .env' });
  project.write({ '.env': text });
  const { output } = await workspace.withClean(base, (clean) => clean.run('cat .env'));
  expect(output).toContain('[masked]');
  expect(output).not.toContain('horse');
});

test('a stock password or a local address is not cut out of code', async () => {
  const { project, workspace, base } = setUp({ a: '' }, { settings: 'env-files: .env' });
  project.write({ '.env': 'DB_PASSWORD=password\nAUTH_URL=http://localhost:3000' });
  const code = 'login(password, "http://localhost:3000")';
  expect(project.git('show', `${await commitFiles(workspace, base, { a: code })}:a`)).toBe(code);
});

test('commands that share a service take turns, across runs', async () => {
  const { project, open, base } = setUp({ a: '' }, { settings: 'services: localhost:5432' });
  const command = 'echo in >> ~/turns; sleep 0.1; echo out >> ~/turns';
  await Promise.all(['one', 'two', 'three'].map((id) => open(id).withClean(base, (clean) => clean.run(command))));
  expect(read({ path: project.home }, 'turns')).toBe('in\nout\n'.repeat(3));
});

test("the project's pre-commit hook is a check, and sees the change as staged", async () => {
  const { project, workspace, base } = setUp({ a: 'one\n' });
  project.write({ '.git/hooks/pre-commit': '#!/bin/sh\n! git diff --cached | grep debugger' });
  chmodSync(join(project.root, '.git/hooks/pre-commit'), 0o755);
  const check = async (text) =>
    workspace.withClean(await commitFiles(workspace, base, { a: text }), async (clean) =>
      clean.run((await clean.commands()).commit, { env: { KAIROS_BASE: base } }),
    );
  expect(await check('debugger\n')).toMatchObject({ exitCode: 1, output: '+debugger' });
  expect(await check('two\n')).toMatchObject({ exitCode: 0 });
});

test('`prepare` runs before the first command, and its failure is what a check reports', async () => {
  const { workspace, base } = setUp({ a: '', '.gitignore': 'built' }, { settings: 'prepare: cp a built' });
  const worktree = await workspace.worktree('main', base);
  expect(has(worktree, 'built')).toBe(true);
  await worktree.run('rm a');
  const result = await workspace.withClean((await worktree.commit('Remove')).commit, (clean) => clean.run('true'));
  expect(result).toMatchObject({ exitCode: 1, output: expect.stringContaining('The "prepare" command failed') });
});

test("a checkout gets what the user's install scripts generate, and nothing else of those scripts runs", async () => {
  const scripts = { postinstall: 'touch built && kit sync', prepare: 'missing generate || true' };
  const { project, workspace, base } = setUp({
    'web/package.json': JSON.stringify({ scripts }),
    'web/types': 'as committed',
    '.gitignore': 'node_modules\nsynced',
  });
  project.write({ 'web/node_modules/.bin/kit': '#!/bin/sh\ntouch synced; echo new > types' });
  chmodSync(join(project.repo.root, 'web/node_modules/.bin/kit'), 0o755);
  const result = await workspace.withClean(base, (clean) => clean.run('ls web; cat web/types'));
  expect(result).toMatchObject({ exitCode: 0, output: 'node_modules\npackage.json\nsynced\ntypes\nas committed' });
});

test.each([
  ['are built, each after those that it needs', {}, 'base\nlib'],
  ['are not built where the tests import their sources', { 'vitest.config.js': 'export default { alias: {} }' }, ''],
])('the packages that others in a workspace import %s', async (_, files, built) => {
  const member = (name, dependencies) => ({
    [`packages/${name}/package.json`]: JSON.stringify({
      name,
      dependencies,
      main: 'dist/index.js',
      scripts: { build: `echo ${name} >> ../../built` },
    }),
  });
  const { project, workspace, base } = setUp({
    'package.json': '{ "workspaces": ["packages/*"] }',
    '.gitignore': 'dist\nnode_modules',
    ...member('app', { lib: '*' }),
    ...member('lib', { base: '*' }),
    ...member('base'),
    ...files,
  });
  for (const name of ['app', 'lib', 'base']) project.write({ [`packages/${name}/dist/index.js`]: '' });
  expect((await workspace.withClean(base, (clean) => clean.run('touch built; cat built'))).output).toBe(built);
});

test('only a name in a registry is installed', async () => {
  const { workspace, base } = setUp({ a: '' });
  const worktree = await workspace.worktree('main', base);
  write(worktree, { 'package.json': '{}' });
  for (const spec of ['--global', '../folder', 'a@file:.', 'a@npm:b', 'owner/repo', 'a; true', 'a.tgz']) {
    expect((await worktree.addPackages([spec])).output).toContain("is not a package's name");
  }
  expect((await worktree.addPackages(['a'], { directory: '..' })).output).toContain('not a folder of the project');
});
