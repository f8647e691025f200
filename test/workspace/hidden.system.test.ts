import { chmodSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { fileTools } from '../../src/hosts/tools/files.ts';
import { loadSettings } from '../../src/settings/settings.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { needSandbox } from '../support/programs.ts';
import { writeFiles } from '../support/project.ts';
import { read, setUp } from './open.ts';

beforeAll(needSandbox);

const canaries = (names) => Object.fromEntries(names.split(/\s+/).map((name) => [name, `CANARY ${name}`]));

function programs(root, scripts) {
  for (const [path, body] of Object.entries(scripts)) {
    writeFiles(root, { [path]: `#!/bin/sh\n${String(body)}\n` });
    chmodSync(join(root, path), 0o755);
  }
}

function link(root, path, target) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  symlinkSync(target, join(root, path));
}

/** The sandbox hides `/tmp` anyway, so a folder there would prove nothing. */
function scratchOutsideTmp() {
  const folder = realpathSync(mkdtempSync('/var/tmp/kairos-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

function withHome(options = {}) {
  const made = setUp({ a: '' }, { sandbox: true, ...options });
  const home = scratchOutsideTmp();
  writeFiles(home, { '.gitconfig': `${read({ path: made.project.home }, '.gitconfig')}[github]\ntoken = CANARY\n` });
  vi.stubEnv('HOME', home);
  return { ...made, home };
}

test('commands read the toolchains in the home folder, and nothing else of it', async () => {
  const { home, open, base } = withHome();
  writeFiles(home, {
    ...canaries(`code/other/.env code/other/lib/a Downloads/prod-key.pem .config/new-cloud/login .cache/tool/session
      bin/notes.txt lib/a .local/share/app/cookies .cargo/credentials.toml .cache/huggingface/token .gem/credentials
      .nvm/versions/node/v1/etc/npmrc go/src/app/.env .gradle/gradle.properties`),
    '.cargo/config.toml':
      '[env]\nA = "CANARY"\n[registries.own]\ntoken = "CANARY"\nindex = "https://u:CANARY@own.test"',
    '.cargo/registry/crate': 'crate',
    '.nvm/versions/node/v1/lib/data': 'nvm',
    'sdk/tool/lib/data': 'sdk',
    'apps/venv/pyvenv.cfg': 'linked',
  });
  programs(home, {
    'bin/own': 'echo own',
    'code/other/bin/other': 'echo other',
    '.nvm/versions/node/v1/bin/managed': 'cat "$(dirname "$0")/../lib/data"; echo',
    'sdk/tool/bin/unpacked': 'cat "$(dirname "$0")/../lib/data"; echo',
    'apps/venv/bin/linked': 'cat "$(dirname "$(readlink -f "$0")")/../pyvenv.cfg"; echo',
  });
  mkdirSync(join(home, 'code/other/.git'));
  link(home, '.local/bin/linked', '../../apps/venv/bin/linked');
  link(home, '.local/state/shells/1', join(home, '.nvm/versions/node/v1'));
  const folders = ['', 'bin', '.local/bin', '.local/state/shells/1/bin', 'sdk/tool/bin', 'code/other/bin', 'Downloads'];
  vi.stubEnv('PATH', [...folders.map((folder) => join(home, folder)), process.env.PATH].join(':'));
  vi.stubEnv('GOPATH', home);
  vi.stubEnv('HF_HOME', join(home, '.cache/huggingface'));
  const worktree = await open().worktree('main', base);

  const tools = 'own; other; managed; unpacked; linked; git config user.name; cat ~/.cargo/registry/crate';
  expect((await worktree.run(tools)).output).toBe('own\nother\nnvm\nsdk\nlinked\nTest User\ncrate');
  expect((await worktree.run('cat ~/.cargo/config.toml')).output).toContain('index = "https://own.test"');
  // The worktree's own programs are on PATH too, and must open nothing.
  await worktree.run('mkdir node_modules; ln -s ~/code/other/lib node_modules/.bin');
  expect((await worktree.run('grep -Rs CANARY ~ node_modules')).output).toBe('');
});

test("a project that PATH or a library path leads into stays hidden, and an unpacked toolchain doesn't", async () => {
  const { home, open, base } = withHome();
  writeFiles(home, {
    ...canaries(`c/.git/config c/.env.local c/prod.pem py/.git/config py/.env.production mono/.git/config
      mono/svc/lib/settings.yml .dotfiles/.git/config .dotfiles/lib/keys.sh .local/share/app/cookies bats/.git/config`),
    '.config/mise/config.toml': 'env.A = "CANARY"\nvars = { B = "CANARY" }\n[tools]\nnode = "22"',
    'c/liba.so': 'library ',
    'py/pyvenv.cfg': '',
    'zig/lib/std': 'zig ',
    'dart/bin/snapshots/vm': 'dart ',
    'bats/libexec/core': 'bats ',
  });
  const folders = ['py/bin', 'mono/svc/bin', '.dotfiles/bin', '.local/share/app', 'zig', 'dart/bin', 'bats/bin'];
  programs(home, Object.fromEntries(folders.map((folder) => [`${folder}/tool`, ''])));
  vi.stubEnv('PATH', [...folders.map((folder) => join(home, folder)), process.env.PATH].join(':'));
  vi.stubEnv('LD_LIBRARY_PATH', join(home, 'c'));
  const command =
    'cd; grep -Rs CANARY; cat c/liba.so zig/lib/std dart/bin/snapshots/vm bats/libexec/core .config/mise/*';
  expect((await open().withClean(base, (clean) => clean.run(command))).output).toBe(
    'library zig dart bats [tools]\nnode = "22"',
  );
});

test('every checkout of the repo is hidden, from commands and from the file tools', async () => {
  const { project, home, base } = withHome();
  const [main, started, other] = ['main', 'started', 'other'].map((name) => join(scratchOutsideTmp(), name));
  project.git('clone', '-q', '--shared', project.root, main);
  for (const folder of [started, other]) project.git('-C', main, 'worktree', 'add', '-q', '--detach', folder);
  for (const folder of [main, started, other, home]) writeFiles(folder, canaries('.env'));
  const repo = { root: started, gitDirectory: join(main, '.git') };
  const workspace = openWorkspace({ repo, settings: loadSettings(repo), id: 'run', sandbox: true });
  onTestFinished(() => workspace.close());
  const worktree = await workspace.worktree('main', base);

  const links = [main, started, other, home].map((folder, index) => `ln -s ${folder} link${index}`).join(';');
  expect((await worktree.run(`${links}; cat link*/.env 2>/dev/null; git log --format=%s`)).output).toBe('Start');
  const call = { cwd: worktree.path, mayRead: (path) => !worktree.isPrivate(path), onActivity() {} };
  const tool = (name, input) =>
    fileTools(call)
      .find((found) => found.name === name)
      .call(input);
  for (const path of ['link0/.env', join(home, '.env')])
    await expect(tool('read', { path })).rejects.toThrow('outside');
  expect(await tool('search', { pattern: 'CANARY' })).not.toContain('CANARY');
  expect(await tool('list', { glob: '**/.env' })).not.toContain('.env');
});

test('a command that fails for want of a hidden file gets `readable` named, which then opens it', async () => {
  const { home, open, configure, base } = withHome();
  writeFiles(home, { 'My Data/set.csv': 'rows', ...canaries('.ssh/id') });
  const run = (command) => open().withClean(base, (clean) => clean.run(command));
  const command = 'cat ~/"My Data/set.csv"';

  const { need } = await run(command);
  expect(need).toMatchObject({ setting: 'readable', value: '~/My Data/set.csv' });
  expect((await run('cat ~/.ssh/id ~/absent')).need).toBeUndefined();
  configure(`${need.setting}: ${need.value}`);
  expect(await run(command)).toMatchObject({ exitCode: 0, output: 'rows' });
  configure('readable: ~');
  expect(await run(`cat ~/.ssh/id 2>/dev/null; touch b && ${command}`)).toMatchObject({ exitCode: 0, output: 'rows' });
});

test('a hook in the home folder runs with the files beside it', async () => {
  const { project, home, open, base } = withHome();
  programs(home, { '.githooks/pre-commit': '. "$(dirname "$0")/rule"' });
  writeFiles(home, { '.githooks/rule': 'echo judged; exit 1' });
  project.git('config', 'core.hooksPath', '~/.githooks');
  const judge = async (worktree) => worktree.run((await worktree.commands()).commit);
  const workspace = open();
  expect(await workspace.withClean(base, judge)).toMatchObject({ exitCode: 1, output: 'judged' });
  expect(await judge(await workspace.worktree('main', base))).toMatchObject({ exitCode: 1, output: 'judged' });
});

test('a command cannot write a file that the worktree holds encrypted', async () => {
  const { project, open } = withHome();
  project.write({ '.gitattributes': 'secret filter=crypt', secret: 'plain' });
  for (const [key, value] of Object.entries({ clean: 'base64', smudge: 'base64 -d', required: 'true' }))
    project.git('config', `filter.crypt.${key}`, value);
  const worktree = await open().worktree('main', project.commit());
  await worktree.run('echo more >> secret; rm secret');
  expect(await worktree.changedPaths()).toEqual([]);
});
