import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { isWithin, textOf } from '../disk.ts';
import { knownCredentials } from '../sandbox/credentials.ts';
import { type FileRules, isHidden } from '../sandbox/files.ts';
import { existing, sharedFolders } from '../sandbox/home.ts';
import { programFolders } from './environment.ts';

const NOT_THERE =
  /no such file|ENOENT|not found|not exist|can(no|')t (find|open|read|load|access|execute)|could not|couldn't|unable to|failed to|denied|not permitted|missing|NoSuchFile|FileNotFound/i;
const MOST_LINES = 50;
const MOST_PATHS = 5;

/** Each text in a line that could be a path. A path may hold spaces, so it may end at any of them. */
function pathsIn(line: string): string[] {
  return [...line.matchAll(/(?<![\w./~@-])(?=((?:~\/|[\w@./-])[^'"`:\n]{0,300}))/g)].flatMap(([, text = '']) =>
    text.startsWith('/') || text.startsWith('~/')
      ? [...text.matchAll(/[.,;)\]]*( |$)/g)].map(({ index }) => text.slice(0, index))
      : (/^[\w@./-]*\w/.exec(text) ?? []),
  );
}

/** A shell reports a script as missing where its interpreter is. */
const interpreterOf = (path: string) => /^#!\s*(\/\S+)/.exec(textOf(path).slice(0, 300))?.[1] ?? [];

/** The paths that a failed command's output calls missing, which exist and which the sandbox hid from it. */
export function hiddenPathsIn(output: string, checkout: string, rules: FileRules): string[] {
  const lines = output.split('\n').filter((line) => NOT_THERE.test(line));
  const named = lines
    .slice(0, MOST_LINES)
    .flatMap((line) => pathsIn(line.replaceAll('file://', ' ')))
    // A package that is linked from another folder is reported by its name.
    .flatMap((text) => [resolve(checkout, text.replace(/^~(?=\/)/, homedir())), join(checkout, 'node_modules', text)]);
  const found = existing(named);
  const interpreters = /required file not found/.test(output) ? existing(found.flatMap(interpreterOf)) : [];
  const credentials = existing(knownCredentials());
  const tooWide = [...rules.hidden, ...sharedFolders(), checkout];
  return [...new Set([...found, ...interpreters].filter((path) => isHidden(rules, path)).map(withItsToolchain))]
    .filter((path) => !tooWide.some((folder) => isWithin(path, folder)))
    .filter((path) => !credentials.some((folder) => isWithin(folder, path)))
    .slice(0, MOST_PATHS);
}

/** A file of an installed program seldom comes alone, so the whole installation is named. */
function withItsToolchain(path: string): string {
  const ofProgram = dirname(path).endsWith('/bin') && existsSync(join(path, '../../lib')) ? [dirname(path)] : [];
  const installations = existing([...programFolders(), ...ofProgram])
    .map((folder) => folder.replace(/\/bin$/, ''))
    .filter((folder) => !sharedFolders().some((shared) => isWithin(folder, shared)));
  return installations.find((folder) => isWithin(folder, path) && !existsSync(join(folder, '.git'))) ?? path;
}
