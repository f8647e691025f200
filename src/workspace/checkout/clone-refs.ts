import { join } from 'node:path';
import { savedRef, updateRefs } from '../commits.ts';
import { textOf } from '../disk.ts';
import { git, tryGit } from '../git.ts';
import type { Rescued } from '../types.ts';
import { positionOf } from './checkout.ts';
import { markCloneStale, hasClone } from './clone.ts';
import type { Slot } from './slot.ts';

type Found = Omit<Rescued, 'ref'> & { id: string };

async function refsIn(cwd: string, gitDirectory: string): Promise<Map<string, string>> {
  const { stdout } = await tryGit(cwd, ['for-each-ref', '--format=%(refname) %(objectname)'], {
    env: { GIT_DIR: gitDirectory },
  });
  return new Map([...stdout.toString().matchAll(/^(\S+) (\w+)$/gm)].map(([, ref = '', id = '']) => [ref, id]));
}

function personsWork(slot: Slot, inClone: Map<string, string>, inRepo: Map<string, string>): Found[] {
  const read = (path: string) => textOf(join(slot.path, '.git', path));
  const named = [...inClone].flatMap(([ref, id]): Found[] => {
    const [, folder, name] = /^refs\/(heads|tags)\/(.+)/.exec(ref) ?? [];
    const cameWithClone = [inRepo.get(ref), inClone.get(`refs/remotes/origin/${name}`)].includes(id);
    return name && !cameWithClone ? [{ kind: folder === 'heads' ? 'branch' : 'tag', name, id }] : [];
  });
  const stashes = [...read('logs/refs/stash').matchAll(/^\w+ (\w+) .*?\t(.*)$/gm)];
  const head = /^[0-9a-f]+$/.exec(read('HEAD').trim())?.[0];
  const isLoose = head && head !== positionOf(slot)?.commit && !named.some(({ id }) => id === head);
  return [
    ...named,
    ...stashes.map(([, id = '', name = '']): Found => ({ kind: 'stash', name, id })),
    ...(isLoose ? [{ kind: 'commit' as const, name: 'HEAD', id: head }] : []),
  ];
}

/**
 * Copies the branches, tags, stashes and commits that a person made in a checkout's own `.git` into their repo. A
 * branch keeps its name where that is free. The rest goes under the run's saved refs.
 */
export async function saveCloneRefs(slot: Slot): Promise<Rescued[]> {
  if (!hasClone(slot)) return [];
  const { context } = slot;
  const { root, gitDirectory } = context.repo;
  const clone = join(slot.path, '.git');
  const [inClone, inRepo] = await Promise.all([refsIn(root, clone), refsIn(root, gitDirectory)]);
  const found = personsWork(slot, inClone, inRepo);
  if (found.length === 0) return [];

  // Quoted, since git splits this variable at colons.
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(clone, 'objects')) };
  const objects = await git(root, ['rev-list', '--objects', ...found.map(({ id }) => id), '--not', '--all'], { env });
  if (objects)
    await git(root, ['pack-objects', '-q', join(gitDirectory, 'objects/pack/pack')], { env, input: `${objects}\n` });

  const isFree = (ref: string) =>
    ![...inRepo.keys()].some((taken) => `${taken}/`.startsWith(`${ref}/`) || ref.startsWith(`${taken}/`));
  const rescued: Rescued[] = [];
  for (const { kind, name, id } of found) {
    const branch = `refs/heads/${name}`;
    const [ref = ''] = kind === 'branch' && isFree(branch) ? [branch] : savedRef(context, id);
    await updateRefs(context.repo, [[ref, id]]);
    rescued.push({ kind, name, ref });
  }
  // Another run may reuse this checkout, and must not see these refs.
  markCloneStale(slot);
  return rescued;
}
