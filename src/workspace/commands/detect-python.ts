import { join } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import { isFile, isFolder, textOf } from '../disk.ts';
import type { ProjectCommands } from '../types.ts';
import { findProgram } from './environment.ts';

const CONFIG_FILES = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'pytest.ini', '.pytest.ini', 'pytest.toml'];
const TEST_FILE = /^(test_.*|.*_test|conftest)\.py$/;

export const VIRTUAL_ENV_NAMES = ['.venv', 'venv'];

export function virtualEnvIn(root: string): string | undefined {
  return VIRTUAL_ENV_NAMES.map((name) => join(root, name)).find((folder) => isFile(join(folder, 'pyvenv.cfg')));
}

export function sitePackages(venv: string): string[] {
  return listDirectory(join(venv, 'lib'))
    .map((version) => join(venv, 'lib', version, 'site-packages'))
    .filter(isFolder);
}

function findTests(folder: string, depth: number): string[] {
  return listDirectory(folder).flatMap((name) => {
    if (TEST_FILE.test(name)) return join(folder, name);
    const skipped = depth === 0 || /^(\.|(node_modules|venv|vendor|target|fixtures|testdata)$)/.test(name);
    return !skipped && isFolder(join(folder, name)) ? findTests(join(folder, name), depth - 1) : [];
  });
}

export function isPythonProject(root: string): boolean {
  const marks = (name: string) =>
    CONFIG_FILES.includes(name) || /^(setup|manage)\.py$|^requirements.*\.txt$/.test(name) || TEST_FILE.test(name);
  return (
    listDirectory(root).some(marks) ||
    ['tests', 'test'].some((folder) => listDirectory(join(root, folder)).some((name) => TEST_FILE.test(name)))
  );
}

function testCommand(
  root: string,
  python: string,
  config: string,
  installed: (tool: string) => boolean,
): string | undefined {
  const requirements = listDirectory(root)
    .filter((name) => /^requirements.*\.txt$/.test(name))
    .map((name) => textOf(join(root, name)));
  const usesPytest =
    /\bpytest\b/.test(config + requirements.join()) ||
    ['pytest.ini', 'conftest.py'].some((file) => isFile(join(root, file)));
  const pytestRunsDjango = usesPytest && /DJANGO_SETTINGS_MODULE|pytest[-_]django/.test(config + requirements.join());
  if (isFile(join(root, 'manage.py')) && !pytestRunsDjango) return `${python} manage.py test --noinput`;
  const tests = findTests(root, 4);
  if (tests.length === 0) return /\[(tool[.:])?pytest/.test(config) ? `${python} -m pytest` : undefined;
  const allUnittest = tests.every((file) => /^(import|from) unittest\b/m.test(textOf(file)));
  if (usesPytest || installed('pytest') || !allUnittest) return `${python} -m pytest`;
  const start = ['tests', 'test'].find(
    (name) => isFolder(join(root, name)) && !isFile(join(root, name, '__init__.py')),
  );
  return `${python} -m unittest discover${start ? ` -s ${start}` : ''}`;
}

/** Under uv and Poetry too, the environment's own Python runs the tools: neither then needs the network or a cache. */
export function pythonCommands(root: string): ProjectCommands {
  if (!isPythonProject(root)) return {};
  const venv = virtualEnvIn(root);
  const isolated = venv !== undefined && !/system-site-packages = true/.test(textOf(join(venv, 'pyvenv.cfg')));
  const installed = (tool: string) =>
    (venv !== undefined && isFile(join(venv, 'bin', tool))) || (!isolated && findProgram(tool) !== undefined);
  const config = CONFIG_FILES.map((file) => textOf(join(root, file))).join('\n');
  const uses = (tool: string, ...files: string[]) =>
    (new RegExp(`^\\[(tool\\.)?${tool}[\\].]`, 'm').test(config) || files.some((file) => isFile(join(root, file)))) &&
    installed(tool);
  const mypyKnowsFiles = /^\[(tool\.)?mypy\][^]*?^(files|packages|modules)\s*=/m.test(
    config + textOf(join(root, 'mypy.ini')),
  );
  const firstUsed = (choices: [boolean, string][]) => choices.find(([used]) => used)?.[1];
  return {
    test: testCommand(root, venv ? 'python' : 'python3', config, installed),
    lint: firstUsed([
      [uses('ruff', 'ruff.toml', '.ruff.toml'), 'ruff check --no-fix'],
      [uses('flake8', '.flake8'), 'flake8 --extend-exclude .venv,venv'],
    ]),
    typecheck: firstUsed([
      [uses('mypy', 'mypy.ini', '.mypy.ini'), mypyKnowsFiles ? 'mypy' : 'mypy .'],
      [uses('pyright', 'pyrightconfig.json'), 'pyright'],
    ]),
  };
}
