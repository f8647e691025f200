import { join } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import { isFile, isPresent, textOf } from '../disk.ts';
import { nodeManagerOf, readPackageJson } from './detect-node.ts';
import { quote } from './quote.ts';

const FIX_SCRIPTS = ['lint:fix', 'lint-fix', 'fix:lint', 'fix'];
const FORMAT_SCRIPTS = ['format:write', 'format:fix', 'format', 'fmt'];
const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte)$/;

/**
 * The commands that apply a project's safe lint fixes and then its formatter, for these changed files. A tool counts
 * only where the project shows that it uses it, since any other would reformat lines that nobody touched.
 */
export function formatCommands(root: string, changed: string[]): string[] {
  const present = changed.filter((path) => isFile(join(root, path)));
  const on = (pattern: RegExp, command: string) => {
    const files = present.filter((path) => pattern.test(path)).map((path) => quote(`./${path}`));
    return files.length > 0 ? [`${command} ${files.join(' ')}`] : [];
  };
  const entries = listDirectory(root);
  const has = (pattern: RegExp) => entries.some((name) => pattern.test(name));

  const manifest = readPackageJson(join(root, 'package.json')) ?? {};
  const scripts = manifest.scripts ?? {};
  const script = (names: string[]) => {
    const name = names.find((each) => typeof scripts[each] === 'string' && !/--check\b/.test(scripts[each]));
    return name && [`${nodeManagerOf(root).replace('-berry', '')} run ${name}`];
  };
  const uses = (tool: string, config: RegExp) =>
    isPresent(join(root, 'node_modules/.bin', tool)) &&
    (has(config) || tool in manifest || Object.values(scripts).join().includes(tool));
  const node = [
    script(FIX_SCRIPTS) || (uses('eslint', /^\.?eslint(rc|\.config)/) && on(SCRIPT, 'node_modules/.bin/eslint --fix')),
    script(FORMAT_SCRIPTS) ||
      (uses('biome', /^biome\.jsonc?$/) && on(/./, 'node_modules/.bin/biome check --write --no-errors-on-unmatched')) ||
      (uses('prettier', /^\.?prettier(rc|\.config)/) && on(/./, 'node_modules/.bin/prettier --write --ignore-unknown')),
  ];

  const python = ['pyproject.toml', '.pre-commit-config.yaml', 'Makefile', 'tox.ini']
    .map((file) => textOf(join(root, file)))
    .join('\n');
  const ruff = has(/^\.?ruff\.toml$/) || /^\[tool\.ruff\b/m.test(python);
  return [
    ...node,
    ruff && on(/\.pyi?$/, 'ruff check --fix-only --force-exclude'),
    /ruff[-. ]format/.test(python)
      ? on(/\.pyi?$/, 'ruff format --force-exclude')
      : /tool\.black|id: black/.test(python) && on(/\.pyi?$/, 'black'),
    on(/\.go$/, 'gofmt -w'),
    has(/^\.?rustfmt\.toml$/) && present.some((path) => path.endsWith('.rs')) && ['cargo fmt'],
  ].flatMap((commands) => commands || []);
}
