import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { sandboxProblem } from '../../src/workspace/sandbox.ts';
import { needSandbox } from '../support/programs.ts';
import { scratch, writeFiles } from '../support/project.ts';
import { has, read, setUp } from './open.ts';

beforeAll(needSandbox);

async function greeter(...address) {
  const server = createServer((socket) => socket.on('error', () => {}).end('hello'));
  await once(server.listen(...address), 'listening');
  onTestFinished(() => void server.close());
  return server.address();
}

const dial = (address) => `node -e 'net.connect(${JSON.stringify(address)}).pipe(process.stdout)'`;

test('the sandbox works on this machine', async () => {
  expect([await sandboxProblem(), await sandboxProblem({ thorough: true })]).toEqual([undefined, undefined]);
});

test("a linter can write its cache, and a browser in the user's cache is still found", async () => {
  const { project, workspace, base } = setUp({ a: 'one' }, { sandbox: true });
  writeFiles(project.home, { '.cache/standard/results': 'theirs', 'disk/browser': 'found' });
  symlinkSync('../disk', join(project.home, '.cache/ms-playwright'));
  const worktree = await workspace.worktree('main', base);
  const lint = 'mkdir -p "$XDG_CACHE_HOME/standard" && echo ours > "$XDG_CACHE_HOME/standard/results"';
  expect(await worktree.run(`${lint} && cat "$PLAYWRIGHT_BROWSERS_PATH/browser"`)).toMatchObject({
    exitCode: 0,
    output: 'found',
  });
  expect(read({ path: project.home }, '.cache/standard/results')).toBe('theirs');
});

test('a command writes only its worktree and temporary folder, and sees no credentials', async () => {
  const { project, workspace, base } = setUp({ a: 'one' }, { sandbox: true, name: "it's a [project]" });
  writeFiles(project.home, {
    '.ssh/id': 'SECRET',
    '.npmrc': 'SECRET',
    '.m2/settings.xml': '<settings><servers><password>SECRET</password></servers><mirrors/></settings>',
  });
  project.write({ '.env': 'SECRET' });
  vi.stubEnv('SOME_TOKEN', 'SECRET');
  const [worktree, other] = await Promise.all(['main', 'other'].map((name) => workspace.worktree(name, base)));

  expect(await worktree.run('echo two > a && mktemp >/dev/null && git status --short')).toMatchObject({
    exitCode: 0,
    output: ' M a',
  });
  writeFiles(project.home, { 'opened/a': '' });
  expect(await worktree.run('touch ~/opened/b', { writable: [join(project.home, 'opened')] })).toMatchObject({
    exitCode: 0,
  });
  const outside = [project.root, project.repo.gitDirectory, project.home, other.path, join(worktree.path, '.git')];
  await worktree.run(outside.map((folder) => `touch "${folder}/written"`).join(';'));
  expect(outside.filter((path) => has({ path }, 'written'))).toEqual([]);
  const { output } = await worktree.run(`env; cat ~/.ssh/id ~/.npmrc ~/.m2/settings.xml "${project.root}/.env"`);
  expect(output).toContain('<settings><mirrors/></settings>');
  expect(output).not.toContain('SECRET');
  expect(read(other, 'a')).toBe('one');
});

test('a local server is closed, is named as the setting to add, and then answers', async () => {
  const { port } = await greeter(0, '127.0.0.1');
  const { workspace, configure, open, base } = setUp({ a: '' }, { sandbox: true });
  const command = dial({ host: '127.0.0.1', port });

  const { need } = await (await workspace.worktree('main', base)).run(command);
  expect(need).toMatchObject({ setting: 'services', value: `localhost:${port}` });
  configure(`${need.setting}: ${need.value}`);
  expect(await open().withClean(base, (clean) => clean.run(command))).toMatchObject({ exitCode: 0, output: 'hello' });
});

test("the machine's sockets are out of reach, and Docker's is opened by a setting", async () => {
  const socket = join(scratch(), 'docker.sock');
  await greeter(socket);
  const { workspace, configure, open, base } = setUp({ a: '' }, { sandbox: true });
  vi.stubEnv('DOCKER_HOST', `unix://${socket}`);

  const closed = await (await workspace.worktree('main', base)).run(dial(socket));
  expect(closed).toMatchObject({ exitCode: 1, need: { setting: 'docker', value: 'on' } });
  configure('docker: on');
  expect((await (await open().worktree('main', base)).run(dial(socket))).output).toBe('hello');
});

test("tsx and Python's multiprocessing work by default", async () => {
  const files = {
    'a.ts': 'console.log(1 as number)',
    'a.py':
      'import multiprocessing as m\nif __name__ == "__main__":\n  print(m.Manager().list([2])[0], m.Pool(1).map(abs, [-3]))',
  };
  const { workspace, base } = setUp(files, { sandbox: true });
  const tsx = join(import.meta.dirname, '../../node_modules/.bin');
  const result = await workspace.withClean(base, (clean) =>
    clean.run('tsx a.ts && python3 a.py', { pathPrefix: [tsx] }),
  );
  expect(result).toMatchObject({ exitCode: 0, output: '1\n2 [3]' });
});

test("`network` opens the hosts that it names, through the user's proxy", async () => {
  const asked = [];
  const proxy = createHttpServer((request, response) => response.end(String(asked.push(request.url))));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const { workspace, base } = setUp({ a: '' }, { sandbox: true, settings: 'network: named.test' });
  vi.stubEnv('HTTP_PROXY', `http://127.0.0.1:${proxy.address().port}`);
  const worktree = await workspace.worktree('main', base);
  const get = (host) => worktree.run(`python3 -c 'import urllib.request as r; r.urlopen("http://${host}/")'`);

  expect(await get('named.test')).toMatchObject({ exitCode: 0 });
  expect((await get('other.test')).need).toMatchObject({ setting: 'network', value: 'named.test, other.test' });
  expect(asked).toEqual(['http://named.test/']);
});

test('even a daemon in a session of its own dies with the engine, and its temporary folder goes', async () => {
  const { project, workspace } = setUp({ a: '' }, { sandbox: true });
  const source = (path) => JSON.stringify(join(import.meta.dirname, '../../src', path));
  const program = `
    import { loadSettings } from ${source('settings/settings.ts')};
    import { openWorkspace } from ${source('workspace/workspace.ts')};
    const repo = ${JSON.stringify(project.repo)};
    const workspace = openWorkspace({ repo, settings: loadSettings(repo), id: 'run', sandbox: true });
    const worktree = await workspace.worktree('main', 'HEAD');
    await worktree.run('setsid flock a sh -c "echo $TMPDIR; sleep 600" & wait', { onLine: console.log });`;
  const engine = spawn(process.execPath, ['--import=tsx', '--input-type=module', '--eval', program]);
  const temporary = String(await once(engine.stdout, 'data')).trim();
  const takeLock = (seconds) =>
    promisify(execFile)('flock', ['-w', seconds, join(workspace.path, 'a'), 'echo', 'free']);

  await expect(takeLock('0')).rejects.toThrow('flock');
  expect(existsSync(temporary)).toBe(true);
  engine.kill('SIGKILL');
  expect((await takeLock('120')).stdout).toBe('free\n');
  await vi.waitFor(() => expect(existsSync(temporary)).toBe(false), { timeout: 120_000 });
});
