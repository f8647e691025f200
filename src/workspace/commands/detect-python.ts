import { basename, join } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import { isFile, isFolder, textOf } from '../disk.ts';
import type { ProjectCommands } from '../types.ts';
import { type Declared, hasPlaceholder, linesAtRoot } from './declared.ts';
import { isTestScript } from './detect-builds.ts';
import { findProgram } from './environment.ts';

const CONFIG_FILES = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'pytest.ini', '.pytest.ini', 'pytest.toml'];
const TEST_FILE = /^(test_.*|.*_test|conftest)\.py$/;

export const VIRTUAL_ENV_NAMES = ['.venv', 'venv', 'env'];

export function virtualEnvIn(root: string): string | undefined {
  return VIRTUAL_ENV_NAMES.map((name) => join(root, name)).find((folder) => isFile(join(folder, 'pyvenv.cfg')));
}

export function sitePackages(venv: string): string[] {
  return listDirectory(join(venv, 'lib'))
    .map((version) => join(venv, 'lib', version, 'site-packages'))
    .filter(isFolder);
}

/** The project's test files, without those of the projects inside it, which have commands of their own. */
function findTests(folder: string, depth: number): string[] {
  return listDirectory(folder).flatMap((name) => {
    const path = join(folder, name);
    if (TEST_FILE.test(name)) return path;
    if (depth === 0 || /^(\.|(node_modules|v?env|vendor|target|fixtures|testdata)$)/.test(name) || !isFolder(path))
      return [];
    const isProject =
      !/^tests?$/.test(name) && ['pyproject.toml', 'setup.py', 'manage.py'].some((file) => isFile(join(path, file)));
    return isProject ? [] : findTests(path, depth - 1);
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
    .replace(
      /^(\w+=\S+\s+)*((uv|poetry|pipenv|pdm|hatch|pixi) run\s+(--(python|group|extra|with) \S+\s+|-\S+\s+)*)?/,
      '',
    )
    .replace(/^\S*\/bin\/|^\$[({]PYTHON[)}](?= )/, (start) => (start.endsWith('/') ? '' : 'python'))
    .replace(/^(python[\d.]*\s+(-[WX] ?\S+\s+|-[bBIu]+\s+)*)/, '')
    .replace(/^(-m )?coverage run\s+(--(source|rcfile|omit|include) \S+\s+|(?!-m )-\S+\s+)*/, '')
    .replace(/^py\.?test\b/, '-m pytest')
    .replace(/^django-admin(\.py)?/, '-m django')
    .replace(/^\.\//, '');
}

/** The arguments that say which tests make up the suite. Instructions and CI also run single parts of it. */
function pytestChoices(root: string, command: string, source: Declared['source']): string[] {
  const isWhole = source === 'task' || source === 'tox';
  const LEAVES_OUT = /(?<= )(-m[ =](["'])not [\w ]+\2|--ignore[ =][\w./-]+)(?= |$)/g;
  const words = command.replace(LEAVES_OUT, '').split(/\s+/);
  const folders = words.filter(
    (word, index) =>
      (isWhole ? /^[\w/.-]*test[\w/.-]*$/ : /^(\.\/)?tests?\/?$/).test(word) &&
      !/^--(rootdir|basetemp|deselect|confcutdir|ignore(-glob)?)$/.test(words[index - 1] ?? '') &&
      isFolder(join(root, word)),
  );
  const namesMore = words.some(
    (word, index) =>
      index > 1 &&
      /^\w/.test(word) &&
      !folders.includes(word) &&
      isFolder(join(root, word)) &&
      !words[index - 1]?.startsWith('--cov'),
  );
  return [...(isWhole ? (command.match(LEAVES_OUT) ?? []) : []), ...(namesMore ? [] : folders)];
}

/** The test command in a line that a project declares, without the options that serve only its CI. */
function declaredRunner(root: string, python: string, line: string, source: Declared['source']): string | undefined {
  const words = asPythonArguments(line);
  const settings = /(?:DJANGO_SETTINGS_MODULE=|--(?:ds|settings)[= ])([\w.]+)(\s|$)/.exec(line)?.[1];
  const start = `${settings ? `DJANGO_SETTINGS_MODULE=${settings} ` : ''}${python}`;
  if (/^-m pytest\b/.test(words)) return [start, '-m pytest', ...pytestChoices(root, words, source)].join(' ');
  if (/^-m unittest( -[vbf])*( discover\b.*)?$/.test(words) && !hasPlaceholder(words)) return `${start} ${words}`;
  if (/^-m django test\b/.test(words)) return settings && `${start} -m django test --noinput`;
  const module = /^-m (\w+(?:\.\w+)*\.(?:run)?tests?)(\s|$)/.exec(words)?.[1];
  if (module && isFile(join(root, ...module.split('.'), '__main__.py'))) return `${start} -m ${module}`;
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
  const said = declared.flatMap((entry) => {
    const lines = linesAtRoot(root, entry);
    // Where a task runs pytest several times, no one line names the whole suite.
    const isSplit = lines.filter((line) => /^-m pytest\b/.test(asPythonArguments(line))).length > 1;
    const source = isSplit && entry.source === 'task' ? 'ci' : entry.source;
    return lines.flatMap((line) => declaredRunner(root, python, line, source) ?? []);
  });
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
  // No runner finds a file of this name by itself.
  const single = ['tests.py', 'test.py'].find((file) => /^(import|from) unittest\b/m.test(textOf(join(root, file))));
  if (tests.length === 0 && single) return `${python} -m unittest ${single}`;
  if (tests.length === 0) return /\[(tool[.:])?pytest/.test(config) ? `${python} -m pytest` : undefined;
  const allUnittest = tests.every((file) => /^(import|from) unittest\b/m.test(textOf(file)));
  if (usesPytest || installed('pytest') || !allUnittest) return `${python} -m pytest`;
  const start = ['tests', 'test'].find(
    (name) => isFolder(join(root, name)) && !isFile(join(root, name, '__init__.py')),
  );
  return `${python} -m unittest discover${start ? ` -s ${start}` : ''}`;
}

/** Under uv and Poetry too, the environment's own Python runs the tools: neither then needs the network or a cache. */
export function pythonCommands(root: string, declared: () => Declared[], isRoot: boolean): ProjectCommands {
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
  // Only the environment at the repo's root is on a command's PATH.
  const python = venv ? (isRoot ? 'python' : `${basename(venv)}/bin/python`) : 'python3';
  return {
    test: testCommand(root, python, config, installed, declared()),
    lint: firstUsed([
      [uses('ruff', 'ruff.toml', '.ruff.toml'), 'ruff check --no-fix'],
      [uses('flake8', '.flake8'), 'flake8 --extend-exclude .venv,venv,env'],
    ]),
    typecheck: firstUsed([
      [uses('mypy', 'mypy.ini', '.mypy.ini'), mypyKnowsFiles ? 'mypy' : 'mypy .'],
      [uses('pyright', 'pyrightconfig.json'), 'pyright'],
    ]),
  };
}
