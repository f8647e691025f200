import { manifestOf, scriptsBehind } from '../../../proof/change/config.ts';
import { matcher } from '../../../lib/writable-paths.ts';
import { isTestPath } from '../../../lib/test-paths.ts';
import { listFiles, readFileAt } from '../../../workspace/changes.ts';
import type { Repo } from '../../../lib/repo.ts';

const RUNS_SCRIPT = /\b(?:npm|pnpm|yarn|bun)\s+(?:-\S+\s+)*(?:run(?:-script)?\s+(?:-\S+\s+)*)?([\w:.-]+)/g;
const LONGEST_PATH = 4096;
const RECIPES = new Map([
  ['make', ['Makefile', 'makefile', 'GNUmakefile']],
  ['just', ['justfile', 'Justfile']],
]);

/** The words of a command that could name a file. */
const wordsOfCommand = (command: string): string[] =>
  (command.match(/"[^"]*"|'[^']*'|[^\s"';&|<>()=]+/g) ?? [])
    .flatMap((word) => (/^["']/.test(word) ? [word.slice(1, -1), ...wordsOfCommand(word.slice(1, -1))] : word))
    .map((word) => word.replace(/^(\.\/)+|\/+$/g, ''))
    .filter((word) => word && word.length < LONGEST_PATH);

/** The files that a command names, itself or through a package script. A folder or a glob counts only if it is of tests. */
export async function filesNamedBy(repo: Repo, commit: string, command: string): Promise<string[]> {
  const manifest = manifestOf(await readFileAt(repo, commit, 'package.json'));
  const scripts = [...command.matchAll(RUNS_SCRIPT)]
    .flatMap(([, name = '']) => scriptsBehind(manifest, name))
    .filter((name) => manifest.scripts?.[name]);
  const words = [command, ...scripts.map((name) => String(manifest.scripts?.[name]))].flatMap(wordsOfCommand);
  const isNamed = matcher([
    ...words.filter((word) => !word.includes('*') || isTestPath(word)),
    ...words.flatMap((word) => (isTestPath(`${word}/`) ? `${word}/` : (RECIPES.get(word) ?? []))),
    // The proof itself guards the test script.
    ...(scripts.some((name) => !scriptsBehind(manifest, 'test').includes(name)) ? ['package.json'] : []),
  ]);
  return (await listFiles(repo, commit)).filter(isNamed);
}
