import { existsSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { listDirectory } from '../files.ts';
import { repoStateDirectory } from '../paths.ts';
import { type Branch, mergeByHand, moveBranch, readBranch, withBranchChanges } from './branch.ts';
import { checkOut, commitEdits, currentTree, moveTo, positionOf, saveEdits } from './checkout/checkout.ts';
import { isEnvFile } from './checkout/edits.ts';
import { type Slot, slotAt, slotGit } from './checkout/slot.ts';
import { projectCommands } from './commands/detect.ts';
import { scrubbedEnvironment } from './commands/environment.ts';
import { execute } from './commands/execute.ts';
import { createCommit, mergeCommits, savedRef, updateRefs } from './commits.ts';
import { createContext, digest, safeName, type WorkspaceOptions } from './context.ts';
import { copyPath, realPath, removePaths } from './disk.ts';
import { tryLock, withLock } from './lock.ts';
import type { Snapshot, Workspace, Worktree } from './types.ts';

export function openWorkspace(options: WorkspaceOptions): Workspace {
  const context = createContext(options);
  const { repo, settings } = context;
  const state = realPath(repoStateDirectory(repo));
  const folder = join(state, 'runs', safeName(context.id));
  const slotNamed = (name: string) => slotAt(context, join(folder, safeName(name)));
  const main = slotNamed('main');
  const closing = new AbortController();
  const locked = <T>(slot: Slot, work: () => Promise<T>) => withLock(`${slot.folder}.lock`, work);

  async function ready(slot: Slot, commit: Worktree['commit']): Promise<Worktree> {
    const [source, target] = [join(repo.root, 'node_modules'), join(slot.path, 'node_modules')];
    if (existsSync(source) && !existsSync(target)) await copyPath(realPath(source), target);
    const run: Worktree['run'] = (script, { env, pathPrefix = [], timeoutMs, signal, onLine } = {}) =>
      execute({
        script,
        cwd: slot.path,
        env: { ...scrubbedEnvironment(), PATH: [...pathPrefix, process.env.PATH].join(':'), ...env, KAIROS_AGENT: '1' },
        timeoutMs: timeoutMs ?? settings.get('command-timeout'),
        signal: AbortSignal.any([closing.signal, ...(signal ? [signal] : [])]),
        mask: (line) => line,
        onLine,
      });
    return {
      path: slot.path,
      commands: async () => projectCommands(slot.path, settings),
      run,
      commit,
      addPackages: () => Promise.reject(new Error('Adding packages is not available yet.')),
      isPrivate: (path) => /(^|\/)\.git(\/|$)/i.test(normalize(path)) || isEnvFile(slot, normalize(path)),
    };
  }

  async function publish(branch: Branch, commit: string): Promise<Snapshot> {
    await moveBranch(context, branch, commit);
    const { tree } = await moveTo(main, commit);
    return { commit, tree, ...(branch.heldBy && branch.tip !== commit && { branchHeld: true }) };
  }

  async function withWorktreeEdits(commit: string): Promise<string> {
    const position = positionOf(main);
    if (!position || position.changing === 'files') return commit;
    const tree = await currentTree(main, position);
    if (tree === position.tree) return commit;
    const edits = await createCommit(context, tree, [position.commit], 'Add changes made by hand');
    return position.commit === commit ? edits.commit : mergeByHand(context, commit, edits.commit, `in ${main.path}`);
  }

  return {
    path: main.path,
    fingerprint: async () => digest([context.sandbox]),
    worktree(name, commit) {
      const slot = slotNamed(name);
      const ref = `${context.refs}/worktrees/${safeName(name)}`;
      return locked(slot, async () => {
        await moveTo(slot, commit);
        return ready(slot, (message) => locked(slot, () => commitEdits(slot, message, ref)));
      });
    },
    async withClean(commit, use) {
      for (let number = 1; ; number++) {
        const slot = slotAt(context, join(state, 'clean', String(number)));
        const release = tryLock(`${slot.folder}.lock`);
        if (!release) continue;
        try {
          await checkOut(slot, commit);
          await slotGit(slot, ['clean', '-ffdxq']);
          return await use(await ready(slot, (message) => commitEdits(slot, message)));
        } finally {
          release();
        }
      }
    },
    publish: (commit) => locked(main, async () => publish(await readBranch(context), commit)),
    snapshot: (published) =>
      locked(main, async () => {
        const branch = await readBranch(context);
        return publish(branch, await withWorktreeEdits(await withBranchChanges(context, branch, published)));
      }),
    async join(onto, commits, message) {
      const joined = await mergeCommits(context, onto, commits, message);
      if ('snapshot' in joined) await updateRefs(repo, [savedRef(context, joined.snapshot.commit)]);
      return joined;
    },
    async remove(name) {
      const names =
        name === undefined ? listDirectory(folder).filter((entry) => !entry.includes('.')) : [safeName(name)];
      for (const slot of names.map((entry) => slotAt(context, join(folder, entry)))) {
        await locked(slot, async () => {
          await saveEdits(slot);
          await removePaths([slot.folder]);
        });
      }
      if (name === undefined) await removePaths([folder]);
    },
    close: async () => closing.abort(),
  };
}
