import { join } from 'node:path';
import { listDirectory } from '../lib/files.ts';
import { catchUp } from './branch.ts';
import { currentTree, positionOf, requirePosition, saveEdits } from './checkout/checkout.ts';
import { saveCloneRefs } from './checkout/clone-refs.ts';
import { linkClone } from './checkout/clone.ts';
import { removeEnvFiles } from './checkout/env-files.ts';
import { markChangesKnown } from './checkout/known-changes.ts';
import { keepIgnored, listLeftOut, recordSubmoduleEdits } from './checkout/left-out.ts';
import { borrow, reset, returnToPool } from './checkout/pool.ts';
import { readNote, runSlotAt, type Slot } from './checkout/slot.ts';
import { programFolders } from './commands/environment.ts';
import { createScratchCommit, mergeCommits, savedRef, updateRefs } from './commits.ts';
import { type Context, createContext, type WorkspaceOptions } from './context.ts';
import { cleanCache, clearCache, keepBuilds } from './dependencies/build-caches.ts';
import { mirror } from './dependencies/mirror.ts';
import { usersDependencies } from './dependencies/plan.ts';
import { isFile, removePaths } from './disk.ts';
import { withLock } from './lock.ts';
import { digest, safeName } from './names.ts';
import { publish, putAt, takeSnapshot } from './publish.ts';
import { givenVariables } from './secrets.ts';
import { transplant } from './transplant.ts';
import type { Joined, Rescued, Workspace, Worktree } from './types.ts';
import { type OpenCheckout, setUpCheckout, worktreeOf } from './worktree.ts';

const locked = <T>(slot: Slot, work: () => Promise<T>) =>
  withLock(`${slot.folder}.lock`, () => {
    linkClone(slot);
    return work();
  });

async function kept(context: Context, joined: Joined): Promise<Joined> {
  if ('snapshot' in joined) await updateRefs(context.repo, [savedRef(context, joined.snapshot.commit)]);
  return joined;
}

function warmUp({ sandbox, shell, settings }: Context): void {
  if (sandbox) shell.warmUp(settings.get('network'));
}

async function fingerprint(context: Context): Promise<string> {
  const { repo, settings, sandbox } = context;
  const policy = (
    ['prepare', 'services', 'network', 'readable', 'docker', 'env-files', 'command-timeout'] as const
  ).map((name) => settings.get(name));
  // `npx` and `npm run` add folders that say nothing about the toolchain.
  const toolchain = [process.version, programFolders().filter((folder) => !folder.includes('node_modules'))];
  return digest([sandbox, policy, toolchain, givenVariables(repo, settings), await usersDependencies(context)]);
}

async function withClean<T>(context: Context, revision: string, use: (worktree: Worktree) => Promise<T>): Promise<T> {
  warmUp(context);
  const temporary = context.shell.temporaryFolder();
  const { slot, release } = borrow(context);
  try {
    const [{ commit }] = await Promise.all([reset(slot, revision), clearCache(slot)]);
    const checkout: OpenCheckout = {
      slot,
      temporary,
      cache: cleanCache(slot),
      clean: true,
      exclusively: (work) => work(),
    };
    await setUpCheckout(checkout, commit);
    const result = await use(await worktreeOf(checkout));
    await keepBuilds(slot, commit);
    return result;
  } finally {
    removeEnvFiles(slot);
    release();
  }
}

export function openWorkspace(options: WorkspaceOptions): Workspace {
  const context = createContext(options);
  const folder = join(context.state, 'runs', safeName(context.id));
  const slotNamed = (name: string) => runSlotAt(context, join(folder, safeName(name)));
  const madeSlots = () =>
    listDirectory(folder).flatMap((entry) => (entry.endsWith('.lock') ? [] : runSlotAt(context, join(folder, entry))));
  const main = slotNamed('main');
  const checkouts = new Map<string, OpenCheckout>();

  function checkoutNamed(name: string): OpenCheckout {
    const slot = slotNamed(name);
    const checkout = checkouts.get(name) ?? {
      slot,
      temporary: context.shell.temporaryFolder(),
      cache: join(context.state, 'agents-cache'),
      clean: false,
      ref: `${context.refs}/worktrees/${safeName(name)}`,
      exclusively: (work) => locked(slot, work),
    };
    checkouts.set(name, checkout);
    return checkout;
  }

  return {
    path: main.path,
    // Only on Linux does each sandboxed command have a network of its own.
    keepsCommandsApart:
      context.sandbox &&
      process.platform === 'linux' &&
      context.settings.get('services').length + context.settings.get('network').length === 0 &&
      !context.settings.get('docker'),
    fingerprint: () => fingerprint(context),
    async worktree(name, revision) {
      warmUp(context);
      const checkout = checkoutNamed(name);
      const { slot } = checkout;
      await checkout.exclusively(async () => {
        await setUpCheckout(checkout, (await putAt(slot, revision)).commit);
        // What `prepare` writes is not a person's edit.
        markChangesKnown(slot, {
          tree: readNote<string>(slot, 'prepared') && (await currentTree(slot, requirePosition(slot))),
        });
      });
      return worktreeOf(checkout);
    },
    async reopenWorktree(name, commit) {
      warmUp(context);
      const checkout = checkoutNamed(name);
      const isKept = await checkout.exclusively(async () => {
        const position = positionOf(checkout.slot);
        if (position?.commit !== commit || position.changing === 'files') return false;
        // The writer may have added packages, so the dependencies follow the files as they are.
        const tree = await currentTree(checkout.slot, position);
        await setUpCheckout(checkout, await createScratchCommit(context.repo, tree, [commit], 'Unfinished work'));
        return true;
      });
      return isKept ? worktreeOf(checkout) : undefined;
    },
    withClean: (commit, use) => withClean(context, commit, use),
    publish: (commit) => locked(main, () => publish(main, commit)),
    snapshot: (published) => locked(main, () => takeSnapshot(main, published)),
    leftOut: () => listLeftOut(context),
    join: async (onto, commits, message) => kept(context, await mergeCommits(context, onto, commits, message)),
    transplant: async (onto, work) => kept(context, await transplant(context, onto, work)),
    async remove(name) {
      const rescued: Rescued[] = [];
      for (const slot of name === undefined ? madeSlots() : [slotNamed(name)]) {
        await locked(slot, async () => {
          rescued.push(...(await saveEdits(slot)));
          if (positionOf(slot)) {
            await recordSubmoduleEdits(slot);
            if (name === undefined) rescued.push(...(await keepIgnored(slot)));
          }
          rescued.push(...(await saveCloneRefs(slot)));
          await returnToPool(slot);
        });
      }
      if (name !== undefined) return rescued;
      if (context.branch !== undefined) await catchUp(context);
      await removePaths([folder]);
      return rescued;
    },
    async freeDependencies() {
      for (const slot of madeSlots().filter(positionOf)) {
        const builds = [
          '.cmake-build',
          '.meson-build',
          ...(isFile(join(slot.path, 'target/CACHEDIR.TAG')) ? ['target'] : []),
        ];
        await locked(slot, () =>
          mirror(slot, [], false).then(() => removePaths(builds.map((name) => join(slot.path, name)))),
        );
      }
    },
    close: () => context.shell.close(),
  };
}
