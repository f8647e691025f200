import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { listDirectory } from '../../lib/files.ts';
import { yaml } from '../../lib/yaml.cjs';
import { isFolder, textOf } from '../disk.ts';

// The shell commands that a project writes down: in its task files, its instructions and its CI.

export interface Declared {
  source: 'task' | 'tox' | 'instructions' | 'ci';
  /** The commands of one recipe, step or code block. */
  lines: string[];
  /** For a task: the command that runs it. */
  runner?: string;
}

type Table = Record<string, unknown>;

const at = (value: unknown, ...keys: string[]): unknown =>
  keys.reduce((inner, key) => (inner as Table | null | undefined)?.[key], value);

/** A file that can't be parsed declares nothing. Its own tool reports the error. */
function parsed(path: string): unknown {
  const text = textOf(path);
  try {
    return text && (path.endsWith('.toml') ? parseToml(text) : yaml().parse(text, { logLevel: 'error', merge: true }));
  } catch {
    return undefined;
  }
}

function linesOf(script: string): string[] {
  return script
    .replace(/\\\r?\n\s*/g, ' ')
    .split(/\r?\n| && /)
    .map((line) =>
      line
        .replace(/\s#.*/, '')
        .trim()
        .replace(/^(\$ |[@-] ?)/, ''),
    )
    .filter((line) => line !== '' && !line.startsWith('#'));
}

const firstText = (root: string, names: string[]) => names.map((name) => textOf(join(root, name))).find(Boolean) ?? '';
const stringsIn = (value: unknown) => [value].flat().filter((item) => typeof item === 'string');

/** The indented lines under the `test` recipe of a justfile or a Makefile. */
const recipe = (text: string) => /^@?test( [^:\n]*)?:(?!=).*\r?\n((?:[ \t]+.*\r?\n?)*)/m.exec(text)?.[2];

function tasks(root: string): Declared[] {
  const taskfile = ['Taskfile.yml', 'Taskfile.yaml', 'taskfile.yml']
    .map((name) => at(parsed(join(root, name)), 'tasks', 'test'))
    .find(Boolean);
  const mise = ['mise.toml', '.mise.toml'].map((name) => at(parsed(join(root, name)), 'tasks', 'test')).find(Boolean);
  const scripts = {
    'just test': recipe(firstText(root, ['justfile', 'Justfile', '.justfile'])),
    'task test': taskfile && stringsIn(at(taskfile, 'cmds') ?? at(taskfile, 'cmd') ?? taskfile).join('\n'),
    'mise run test': mise && stringsIn(at(mise, 'run') ?? mise).join('\n'),
    'make test': recipe(firstText(root, ['GNUmakefile', 'makefile', 'Makefile'])),
  };
  return Object.entries(scripts).flatMap(([runner, script]) =>
    typeof script === 'string' ? { source: 'task', runner, lines: linesOf(script) } : [],
  );
}

/** The task `test` of the task runners that Python projects set up in `pyproject.toml`, and the commands of Nox. */
function pythonTasks(root: string): Declared[] {
  const tool = at(parsed(join(root, 'pyproject.toml')), 'tool');
  const tables = [
    ...['test', 'default'].map((name) => at(tool, 'hatch', 'envs', name, 'scripts')),
    at(tool, 'pdm', 'scripts'),
    ...['poe', 'pixi', 'taskipy'].map((name) => at(tool, name, 'tasks')),
  ];
  const scripts = tables
    .map((table) => at(table, 'test'))
    .flatMap((task) => stringsIn(at(task, 'cmd') ?? at(task, 'shell') ?? task));
  const nox = [...textOf(join(root, 'noxfile.py')).matchAll(/session\.run\(((?:\s*(["']).*?\2,?)+)/g)].map(
    ([, words = '']) => words.replace(/["'],?/g, '').replace(/\s+/g, ' '),
  );
  return [
    { source: 'task', lines: linesOf(scripts.join('\n').replace(/\{args:?([^{}]*)\}/g, '$1')) },
    // Nox's sessions also run parts of the suite, as CI's steps do.
    { source: 'ci', lines: linesOf(nox.join('\n')) },
  ];
}

/** The commands of tox's default environment, each with the Django settings that tox gives it. */
function tox(root: string): Declared[] {
  const pyproject = at(parsed(join(root, 'pyproject.toml')), 'tool', 'tox');
  const table = at(parsed(join(root, 'tox.toml')) || pyproject, 'env_run_base');
  const ini = firstText(root, ['tox.ini']) || (stringsIn(at(pyproject, 'legacy_tox_ini'))[0] ?? '');
  const section = /^\s*\[testenv\]([^]*?)(?=^\s*\[|$(?![^]))/m.exec(ini)?.[1] ?? '';
  const listed = [at(table, 'commands') ?? []].flat().map((words) => stringsIn(words).join(' '));
  const script = /^([ \t]*)commands\s*=(.*(?:\r?\n(?:\1[ \t]+.*)?)*)/m.exec(section)?.[2] ?? listed.join('\n');
  const settings =
    /DJANGO_SETTINGS_MODULE\s*=\s*([\w.]+)\s*$/m.exec(section)?.[1] ??
    stringsIn(at(table, 'set_env', 'DJANGO_SETTINGS_MODULE'))[0];
  const lines = linesOf(script).map((line) =>
    line
      .replace(/^[\w{},!.-]+:\s+/, '')
      .replace(/\{env_?python\}/, 'python')
      .replace(/\{tox_?(inidir|root)\}\/|\{env_?bin_?dir\}\//g, '')
      .replace(/\{posargs:?([^{}]*)\}|\[\]/g, '$1')
      .trim(),
  );
  return [
    { source: 'tox', lines: lines.map((line) => (settings ? `DJANGO_SETTINGS_MODULE=${settings} ${line}` : line)) },
  ];
}

function instructions(root: string, files: string[]): Declared[] {
  const text = files.map((file) => textOf(join(root, file))).join('\n');
  const code = [...text.matchAll(/```.*\n([^]*?)```|`([^`\n]+)`/g)];
  return code.map(([, block, span]) => ({ source: 'instructions', lines: linesOf(block ?? span ?? '') }));
}

/** The scripts of a CI file's steps, at any depth, but for steps that run in another folder. */
function scriptsIn(value: unknown, depth = 0): string[] {
  if (typeof value !== 'object' || value === null || depth > 10) return [];
  if (at(value, 'working-directory') ?? at(value, 'defaults', 'run', 'working-directory')) return [];
  return Object.entries(value).flatMap(([key, inner]) => {
    const own = /^(run|script|command)$/.test(key) ? stringsIn(inner) : [];
    return own.length > 0 ? own.join('\n') : scriptsIn(inner, depth + 1);
  });
}

function ci(root: string): Declared[] {
  const folder = '.github/workflows';
  const workflows = (isFolder(join(root, folder)) ? listDirectory(join(root, folder)) : [])
    .filter((name) => /\.ya?ml$/.test(name) && !/release|publish|deploy|bench|docs|nightly|e2e/i.test(name))
    .sort((a, b) => Number(/test|^ci\b/i.test(b)) - Number(/test|^ci\b/i.test(a)));
  const files = [
    ...workflows.map((name) => join(folder, name)),
    '.gitlab-ci.yml',
    '.circleci/config.yml',
    '.travis.yml',
  ];
  return files
    .flatMap((file) => scriptsIn(parsed(join(root, file))))
    .map((script) => ({ source: 'ci', lines: linesOf(script) }));
}

/** What the project says first is the likeliest to be what its own people run. */
export const declaredCommands = (root: string): Declared[] => [
  ...tasks(root),
  ...tox(root),
  ...pythonTasks(root),
  ...instructions(root, ['AGENTS.md', 'CLAUDE.md']),
  ...ci(root),
  ...instructions(root, ['CONTRIBUTING.md', '.github/CONTRIBUTING.md']),
];

/** The commands that run in the project's own folder, which are those before any `cd` into another. */
export function linesAtRoot(root: string, { lines }: Declared): string[] {
  const leaves = lines.findIndex((line) => /^cd \.?\/?\w/.test(line) && isFolder(join(root, line.slice(3).trim())));
  return leaves < 0 ? lines : lines.slice(0, leaves);
}

/** Whether a command needs a value that only its own tool can fill in, or that a reader is to fill in. */
export const hasPlaceholder = (line: string): boolean => /[${}]|<\w|path\/to/.test(line);
