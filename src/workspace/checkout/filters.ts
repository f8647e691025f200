import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { KairosError } from '../../lib/errors.ts';
import { writeFile } from '../../lib/write-file.ts';
import { splitNul } from '../changes.ts';
import { isFile } from '../disk.ts';
import { git, tryGit } from '../git.ts';
import { type Slot, slotFile, slotGit } from './slot.ts';

// The user's own git filters, such as transcrypt's. None runs in a worktree, where it could load a file that an agent
// wrote, so a worktree holds files as they are stored. What is written there goes through the filter in the user's
// checkout, as it would with their own `git add`.

/** The names of the filters that have one of these commands. `slotGit` runs LFS and git-crypt itself. */
function filtersWith(config: Map<string, string>, kind: 'clean' | 'smudge'): string[] {
  return [...config].flatMap(([key, command]) => {
    const [, name, found] = /^filter\.(.+)\.(\w+)$/.exec(key) ?? [];
    const isCustom = !/^(cat)?$|^"?(\/\S*\/)?git-(lfs|crypt)\b/.test(command);
    return name && isCustom && (found === kind || found === 'process') ? name : [];
  });
}

/** The filter of each path, by the user's attributes where an agent has changed the worktree's. */
async function filtersOf(slot: Slot, paths: string[], names: string[]): Promise<Map<string, string>> {
  if (names.length === 0 || paths.length === 0) return new Map();
  const args = ['check-attr', '-z', '--stdin', 'filter'];
  const input = paths.map((path) => `${path}\0`).join('');
  const answers = await Promise.all([slotGit(slot, args, { input }), git(slot.context.repo.root, args, { input })]);
  const rows = answers.flatMap((answer) => [...answer.matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g)]);
  return new Map(rows.flatMap(([, path = '', name = '']) => (names.includes(name) ? [[path, name]] : [])));
}

/** Whether a filter leaves most lines of a sample file as they are, as one that expands keywords or tabs does. */
async function onlyTouchesUp(slot: Slot, sample: string): Promise<boolean> {
  const [, blob = ''] = (await slotGit(slot, ['--literal-pathspecs', 'ls-files', '--stage', '--', sample])).split(' ');
  const linesOf = async (...how: string[]) =>
    (await tryGit(slot.context.repo.root, ['cat-file', ...how, blob])).stdout.toString().match(/\S.*/g) ?? [];
  const [stored, shown] = [await linesOf('blob'), new Set(await linesOf('--filters', `--path=${sample}`))];
  return stored.filter((line) => shown.has(line)).length * 2 > stored.length;
}

/** Files that the worktree holds only in their stored form, such as encrypted. An edit would corrupt them. */
export async function encodedFiles(slot: Slot): Promise<string[]> {
  const config = await slot.context.gitConfig();
  const names = filtersWith(config, 'smudge');
  if (names.length === 0) return [];
  const filtered = await filtersOf(slot, splitNul(await slotGit(slot, ['ls-files', '-z'])), names);
  const encoded: string[] = [];
  for (const name of new Set(filtered.values())) {
    const paths = [...filtered.keys()].filter((path) => filtered.get(path) === name && isFile(join(slot.path, path)));
    const isRequired = /^(true|yes|on|1)$/i.test(config.get(`filter.${name}.required`) ?? '');
    if (isRequired || !paths[0] || !(await onlyTouchesUp(slot, paths[0]))) encoded.push(...paths);
  }
  return encoded;
}

async function storeFiltered(slot: Slot, path: string, filter: string): Promise<string> {
  // This applies only where the user's checkout gives the path no filter, as when the commit adds the attribute.
  const attributes = slotFile(slot, 'attributes');
  writeFile(attributes, `* filter=${filter}\n`, { durable: false });
  const asUser = (args: string[], input?: Buffer) =>
    tryGit(slot.context.repo.root, ['-c', `core.attributesFile=${attributes}`, ...args], { input });
  const content = readFileSync(join(slot.path, path));

  // A filter that encrypts may give new bytes each time, which would look like a new edit.
  const [, known] = (await slotGit(slot, ['--literal-pathspecs', 'ls-files', '--stage', '--', path])).split(' ');
  const decoded = known && (await asUser(['cat-file', '--filters', `--path=${path}`, known]));
  if (known && decoded && decoded.exitCode === 0 && decoded.stdout.equals(content)) return known;

  const { exitCode, stdout, stderr } = await asUser(['hash-object', '-w', '--stdin', `--path=${path}`], content);
  if (exitCode === 0) return stdout.toString().trim();
  throw new KairosError(
    `${path} can't be committed, since your git filter "${filter}" failed: ${stderr.trim()}`,
    `Make the filter work in ${slot.context.repo.root}, then run: kairos resume`,
  );
}

/** Puts the edited files that have a filter into the engine's index, and gives the other paths. */
export async function storeThroughFilters(slot: Slot, paths: string[]): Promise<string[]> {
  const names = filtersWith(await slot.context.gitConfig(), 'clean');
  const files = names.length > 0 ? paths.filter((path) => isFile(join(slot.path, path))) : [];
  const filters = await filtersOf(slot, files, names);
  for (const [path, filter] of filters) {
    const mode = statSync(join(slot.path, path)).mode & 0o100 ? '100755' : '100644';
    const blob = await storeFiltered(slot, path, filter);
    await slotGit(slot, ['update-index', '--add', '--replace', '--cacheinfo', mode, blob, path]);
  }
  return paths.filter((path) => !filters.has(path));
}
