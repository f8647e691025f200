import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import picomatch from 'picomatch';
import { isFile, realPath } from '../workspace/disk.ts';
import { readFromCheckout } from '../workspace/checkout-file.ts';
import { splitFrontmatter } from '../lib/markdown.ts';
import type { Repo } from '../lib/repo.ts';
import { yaml } from '../lib/yaml.cjs';

export interface Convention {
  file: string;
  text: string;
}

const RULES = '.claude/rules';

/** Claude Code follows imports this deep. */
const DEEPEST_IMPORT = 5;

/** An ignored file such as `.env` must not reach a model because a repo's instructions name it. */
function mayImport(repo: Repo, file: string): boolean {
  const path = realPath(join(repo.root, file));
  if (!isFile(path) || statSync(path).size > 200_000) return false;
  const check = ['-c', 'core.fsmonitor=false', '--literal-pathspecs', 'ls-files', '--error-unmatch', '--', path];
  return /\.mdx?$/.test(path) || spawnSync('git', check, { cwd: repo.root }).status === 0;
}

/** A file, then those that it imports as `@docs/style.md` outside code. */
function withImports(repo: Repo, file: string, seen: Set<string>, depth = 0): Convention[] {
  if (seen.has(file)) return [];
  seen.add(file);
  const text = readFromCheckout(repo, file)?.trim() ?? '';
  const prose = depth < DEEPEST_IMPORT ? text.replace(/(```|~~~)[^]*?\1|`[^`\n]*`/g, '') : '';
  const imported = [...prose.matchAll(/(?<=^|\s)@((?:\\ |[\w./-])*\w)/g)]
    .map(([, path = '']) => join(dirname(file), path.replaceAll('\\ ', ' ')))
    .filter((path) => mayImport(repo, path));
  return [{ file, text }, ...imported.flatMap((path) => withImports(repo, path, seen, depth + 1))];
}

/** One of the two files is often a link to, or a copy of, the other. */
function read(repo: Repo, files: string[], followsImports = true): Convention[] {
  const seen = new Set<string>();
  const found = files.flatMap((file) => withImports(repo, file, seen, followsImports ? 0 : DEEPEST_IMPORT));
  return found.filter(({ text }, index) => text && found.findIndex((other) => other.text === text) === index);
}

function globsOf(head: string): string[] {
  // Unquoted globs are no valid YAML, and people write them all the same.
  const quoted = head.replace(/^(\s*(?:-|paths:)\s+)([*{].*\S)/gm, (_, key, glob) => key + JSON.stringify(glob));
  const paths: unknown = yaml().parse(quoted, { logLevel: 'silent' })?.paths ?? [];
  return [paths].flat().flatMap((value) => String(value).split(/,\s*(?![^{]*\})/));
}

function rules(repo: Repo): (Convention & { globs: string[] })[] {
  if (!existsSync(join(repo.root, RULES))) return [];
  const names = readdirSync(join(repo.root, RULES), { recursive: true, encoding: 'utf8' }).sort();
  return read(
    repo,
    names.filter((name) => name.endsWith('.md')).map((name) => `${RULES}/${name}`),
    false,
  ).map(({ file, text }) => {
    const { head, body } = splitFrontmatter(text);
    return { file, text: body, globs: globsOf(head) };
  });
}

/** The project's instructions that hold everywhere. They come from the checkout, which no agent can write. */
export function projectConventions(repo: Repo): Convention[] {
  const general = rules(repo).filter(({ globs }) => globs.length === 0);
  return [...read(repo, ['CLAUDE.md', '.claude/CLAUDE.md', 'AGENTS.md']), ...general];
}

/** The instructions that apply only to some paths: instructions in their folders, and rules that name them. */
export function conventionsFor(repo: Repo, paths: string[]): Convention[] {
  const folders = new Set<string>();
  for (const path of paths) {
    for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder)) folders.add(folder);
  }
  const nested = [...folders].sort().flatMap((folder) => [`${folder}/CLAUDE.md`, `${folder}/AGENTS.md`]);
  const applies = (globs: string[]) =>
    globs.length > 0 && paths.some((path) => picomatch.isMatch(path, globs, { dot: true }));
  return [...read(repo, nested), ...rules(repo).filter(({ globs }) => applies(globs))];
}
