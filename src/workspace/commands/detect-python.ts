import { join } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import { isFile, isFolder, textOf } from '../disk.ts';
import type { ProjectCommands } from '../types.ts';
import { type Declared, hasPlaceholder } from './declared.ts';
import { isTestScript } from './detect-others.ts';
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

/** A declared command as one for `python`, without the tools that only set up an environment or measure coverage. */
function asPythonArguments(line: string): string {
  return line
    .replace(/^(\w+=\S+\s+)*((uv|poetry|pipenv|pdm|hatch) run\s+(--(python|group|extra|with) \S+\s+|-\S+\s+)*)?/, '')
    .replace(/^(python[\d.]*\s+(-[WX] ?\S+\s+|-[bBIu]+\s+)*)/, '')
    .replace(/^(-m )?coverage run\s+(--(source|rcfile|omit|include) \S+\s+|(?!-m )-\S+\s+)*/, '')
    .replace(/^py\.?test\b/, '-m pytest')
    .replace(/^django-admin(\.py)?/, '-m django')
    .replace(/^\.\//, '');
}

/** The test command in a line that a project declares, without the options that serve only its CI. */
function declaredRunner(root: string, python: string, line: string, source: Declared['source']): string | undefined {
  const words = asPythonArguments(line);
  const settings = /(?:DJANGO_SETTINGS_MODULE=|--(?:ds|settings)[= ])([\w.]+)(\s|$)/.exec(line)?.[1];
  const start = `${settings ? `DJANGO_SETTINGS_MODULE=${settings} ` : ''}${python}`;
  if (/^-m pytest\b/.test(words)) {
    // Instructions and CI also name single files and parts of the suite.
    const folders = words
      .split(/\s+/)
      .filter(
        (word, index, all) =>
          /^[\w/.-]*test[\w/.-]*$/.test(word) && all[index - 1] !== '--ignore' && isFolder(join(root, word)),
      );
    return [start, '-m pytest', ...(source === 'tox' ? folders : [])].join(' ');
  }
  if (/^-m unittest( -[vbf])*( discover\b.*)?$/.test(words) && !hasPlaceholder(words)) return `${start} ${words}`;
  if (/^-m django test\b/.test(words)) return settings && `${start} -m django test --noinput`;
  const [, script = ''] = /^([\w./-]+\.py)\b/.exec(words) ?? [];
  if (/manage\.py test\b/.test(words) && isFile(join(root, script))) return `${start} ${script} test --noinput`;
  return isTestScript(root, `python ${script}`) ? `${start} ${script}` : undefined;
}

function testCommand(
  root: string,
  python: string,
  config: string,
  installed: (tool: string) => boolean,
  declared: Declared[],
): string | undefined {
  const said = declared.flatMap(({ source, lines }) =>
    lines.flatMap((line) => declaredRunner(root, python, line, source) ?? []),
  );
  const configuresPytest = /^\[(tool[.:])?pytest/m.test(config);
  const chosen = (configuresPytest ? said.find((command) => command.includes('-m pytest')) : undefined) ?? said[0];
  if (chosen) return chosen;
  const ownRunner = ['runtests.py', 'run_tests.py', 'tests/runtests.py'].find((file) => isFile(join(root, file)));
  if (ownRunner && !configuresPytest) return `${python} ${ownRunner}`;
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
export function pythonCommands(root: string, declared: () => Declared[]): ProjectCommands {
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
    test: testCommand(root, venv ? 'python' : 'python3', config, installed, declared()),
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
