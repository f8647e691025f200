import { join } from 'node:path';
import { listDirectory } from '../files.ts';
import { catchUp } from './branch.ts';
import { saveEdits } from './checkout/checkout.ts';
import { removeEnvFiles } from './checkout/env-files.ts';
import { borrow, reset, retire } from './checkout/pool.ts';
import { type Slot, slotAt } from './checkout/slot.ts';
import { programFolders } from './commands/environment.ts';
import { mergeCommits, savedRef, updateRefs } from './commits.ts';
import { type Context, createContext, type WorkspaceOptions } from './context.ts';
import { cleanCache, clearCache, keepBuilds } from './dependencies/build-caches.ts';
import { usersDependencies } from './dependencies/plan.ts';
import { removePaths } from './disk.ts';
import { withLock } from './lock.ts';
import { digest, safeName } from './names.ts';
import { publish, putAt, takeSnapshot } from './publish.ts';
import { givenVariables } from './secrets.ts';
import type { Workspace, Worktree } from './types.ts';
import { furnish, type Tenancy, worktreeOf } from './worktree.ts';

const locked = <T>(slot: Slot, work: () => Promise<T>) => withLock(`${slot.folder}.lock`, work);

function warmUp({ sandbox, shell, settings }: Context): void {
  if (sandbox) shell.warmUp(settings.get('network'));
}

async function fingerprint(context: Context): Promise<string> {
  const { repo, settings, sandbox } = context;
  const policy = (['prepare', 'services', 'network', 'docker', 'env-files', 'command-timeout'] as const).map((name) =>
    settings.get(name),
  );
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
    const tenancy: Tenancy = { slot, temporary, cache: cleanCache(slot), clean: true, exclusively: (work) => work() };
    await furnish(tenancy, commit);
    const result = await use(await worktreeOf(tenancy));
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
  const slotNamed = (name: string) => slotAt(context, join(folder, safeName(name)));
  const main = slotNamed('main');
  const tenancies = new Map<string, Tenancy>();

  function tenancyOf(name: string): Tenancy {
    const slot = slotNamed(name);
    const tenancy = tenancies.get(name) ?? {
      slot,
      temporary: context.shell.temporaryFolder(),
      cache: join(context.state, 'agents-cache'),
      clean: false,
      ref: `${context.refs}/worktrees/${safeName(name)}`,
      exclusively: (work) => locked(slot, work),
    };
    tenancies.set(name, tenancy);
    return tenancy;
  }

  return {
    path: main.path,
    fingerprint: () => fingerprint(context),
    async worktree(name, revision) {
      warmUp(context);
      const tenancy = tenancyOf(name);
      await tenancy.exclusively(async () => furnish(tenancy, (await putAt(tenancy.slot, revision)).commit));
      return worktreeOf(tenancy);
    },
    withClean: (commit, use) => withClean(context, commit, use),
    publish: (commit) => locked(main, () => publish(main, commit)),
    snapshot: (published) => locked(main, () => takeSnapshot(main, published)),
    async join(onto, commits, message) {
      const joined = await mergeCommits(context, onto, commits, message);
      if ('snapshot' in joined) await updateRefs(context.repo, [savedRef(context, joined.snapshot.commit)]);
      return joined;
    },
    async remove(name) {
      const names =
        name === undefined ? listDirectory(folder).filter((entry) => !entry.endsWith('.lock')) : [safeName(name)];
      for (const slot of names.map((entry) => slotAt(context, join(folder, entry)))) {
        await locked(slot, () => saveEdits(slot).then(() => retire(slot)));
      }
      if (name !== undefined) return;
      if (context.branch !== undefined) await catchUp(context);
      await removePaths([folder]);
    },
    close: () => context.shell.close(),
  };
}
