import { afterAll, beforeAll, expect, test } from 'vitest';
import { needConda, needSandbox } from '../support/programs.ts';
import { writeFiles } from '../support/project.ts';
import { commitFiles, setUp, write } from './open.ts';
import { asUser, startRegistry } from './registry.ts';

let registry;

beforeAll(async () => {
  needSandbox();
  needConda('python-managers', 'python=3.12', 'pip', 'uv', 'poetry');
  registry = await startRegistry();
  for (const name of ['old', 'new']) registry.publishWheel(name, `NAME = "${name}"`);
});
afterAll(() => registry.close());

const PROJECT = '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["old"]\n';
const testOf = (...modules) =>
  `import unittest, ${modules.join(', ')}\nclass Test(unittest.TestCase):\n  def test(self): print(${modules.map((name) => `${name}.NAME`).join(', ')})\n`;
const runTests = async (worktree) => worktree.run((await worktree.commands()).test);

const MANAGERS = {
  pip: {
    pyproject: () => PROJECT,
    install:
      'python3 -m venv .venv && .venv/bin/pip install old && echo "$PWD/lib" > $(echo .venv/lib/*/site-packages)/app.pth',
    changed: ['pyproject.toml'],
  },
  uv: {
    pyproject: () =>
      `${PROJECT}[build-system]\nrequires = ["uv_build"]\nbuild-backend = "uv_build"\n[tool.uv.build-backend]\nmodule-root = "lib"\n`,
    install: 'uv sync',
    changed: ['pyproject.toml', 'uv.lock'],
  },
  poetry: {
    pyproject: () =>
      `${PROJECT}[tool.poetry]\npackages = [{ include = "app", from = "lib" }]\n[[tool.poetry.source]]\nname = "own"\nurl = "${registry.url}/simple"\n`,
    install: 'POETRY_KEYRING_ENABLED=false poetry install',
    changed: ['poetry.lock', 'pyproject.toml'],
  },
};

test.each(Object.keys(MANAGERS))(
  "%s's editable install leads to the worktree, and takes a new package",
  async (name) => {
    const { pyproject, install, changed } = MANAGERS[name];
    const files = {
      '.gitignore': '.venv\n',
      'pyproject.toml': pyproject(),
      'lib/app/__init__.py': 'NAME = "original"',
      'tests/test_app.py': testOf('app', 'old'),
    };
    const { project, workspace } = setUp(files, { sandbox: true });
    writeFiles(project.home, registry.userSettings);
    await asUser(project, install);
    const base = project.commit();
    registry.requests.length = 0;

    const edited = await commitFiles(workspace, base, { 'lib/app/__init__.py': 'NAME = "edited"' });
    const worktree = await workspace.worktree('main', edited);
    expect((await runTests(worktree)).output).toContain('edited old');
    expect((await workspace.withClean(edited, runTests)).output).toContain('edited old');
    expect(registry.requests).toEqual([]);

    const added = await worktree.addPackages(['new']);
    expect(added, added.output).toMatchObject({ exitCode: 0 });
    expect(await worktree.changedPaths()).toEqual(changed);
    write(worktree, { 'tests/test_app.py': testOf('app', 'old', 'new') });
    expect((await runTests(worktree)).output).toContain('edited old new');
    const { commit } = await worktree.commit('Add new');
    expect((await workspace.withClean(commit, runTests)).output).toContain('edited old new');
    expect(
      await asUser(project, 'git status --porcelain; find . ~/.cache/pypoetry -path "*site-packages/new*" || true'),
    ).toBe('');
  },
);
