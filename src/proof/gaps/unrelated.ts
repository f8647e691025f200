import { isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import type { Repo } from '../../lib/repo.ts';
import { readFiles, type Tree } from '../change/trees.ts';
import { languageOf } from '../syntax/languages.ts';

const MOST_FILES = 2000;
const IMPORTED = /(?<=\b(?:from|import|import\(|require\(|[mM]ock\(|Actual\()\s*["'])[^"'\n]+(?=["'])/g;
/** Ways to reach code that no import names. */
const LOADS_UNSEEN = /\b(import|require)\((?!\s*["'])|import\.meta|__dirname|require\.\w|\b(fetch|Worker|Bun|Deno)\b/;
const RUNS_OTHER_CODE =
  /process|exec|spawn|shell|worker|playwright|puppeteer|cypress|jiti|proxy|rewire|esmock|import|require|^(node:)?(zx|vm|module|fs|https?|net|cluster)\b/;
const RUNNER_SETTINGS = /(^|\/)(package\.json$|\.mocharc|\.taprc|bunfig\.|jasmine\.|(vite|vitest|jest|ava)\.)/;
/** A file that the runner loads first can hand any test the changed code. */
const PRELOADS = /setup|preload|helper|testEnvironment|--(require|import|loader|file)\b|\b(require|file)["']? ?:| -r /i;
const ENDINGS = ['', '.js', '.ts', '.jsx', '.tsx', '.mjs', '.mts', '.cjs', '.cts'];

/** The files that a file imports. Undefined where it may use more than those and other people's packages. */
function importsOf(path: string, text: string, { entries }: Tree, manifest: string): string[] | undefined {
  if (LOADS_UNSEEN.test(text)) return undefined;
  const found: string[] = [];
  for (const name of text.match(IMPORTED) ?? []) {
    if (name.startsWith('.')) {
      const stem = join(dirname(path), name).replace(/\.[cm]?[jt]sx?$/, '');
      const files = [stem, `${stem}/index`].flatMap((start) => ENDINGS.map((ending) => start + ending));
      const present = files.filter((file) => entries.has(file));
      if (present.length === 0 || !present.every((file) => languageOf(file) || /\.(json|css)$/.test(file)))
        return undefined;
      found.push(...present.filter(languageOf));
    } else {
      // A version in the manifest rules out an alias and a package of this repo.
      const [dependency] = /^(@[^/]+\/)?[^/]+/.exec(name) ?? [];
      const version = manifest.split(`"${dependency}": "`)[1] ?? '';
      const isForeign = isBuiltin(name) || /^[~^]?\d/.test(version) || /^(vitest|@jest\/globals)$/.test(name);
      if (!isForeign || RUNS_OTHER_CODE.test(name)) return undefined;
    }
  }
  return found;
}

/** Whether the test command may load a file of the project before the tests. */
export async function mayPreload(repo: Repo, tree: Tree, command: string): Promise<boolean> {
  const paths = [...tree.entries.keys()];
  const settings = await readFiles(
    repo,
    tree,
    paths.filter((path) => RUNNER_SETTINGS.test(path)),
  );
  return (
    paths.some((path) => /setup[^/]*$/i.test(path)) ||
    [command, ...settings.values()].some((text) => PRELOADS.test(text))
  );
}

/** The JavaScript test files whose imports show that they can't run any of the `changed` files. In doubt, a file counts as related. */
export async function unrelatedTests(repo: Repo, tree: Tree, tests: string[], changed: string[]): Promise<string[]> {
  const [whole = ''] = (await readFiles(repo, tree, ['package.json'])).values();
  const manifest = whole.includes('"workspaces"') || tree.entries.has('pnpm-workspace.yaml') ? '' : whole;
  const imports = new Map<string, string[] | undefined>(changed.map((path) => [path, undefined]));
  for (let unread = tests; unread.length > 0 && imports.size < MOST_FILES; ) {
    for (const [path, text] of await readFiles(repo, tree, unread))
      imports.set(path, text ? importsOf(path, text, tree, manifest) : undefined);
    unread = [...new Set(unread.flatMap((path) => imports.get(path) ?? []))].filter((path) => !imports.has(path));
  }
  return tests.filter((test) => {
    const reached = new Set([test]);
    for (const path of reached) {
      const next = imports.get(path);
      if (!next) return false;
      for (const file of next) reached.add(file);
    }
    return true;
  });
}
