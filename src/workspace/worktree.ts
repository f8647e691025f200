import { join, relative, resolve } from 'node:path';
import { commitEdits, currentTree, requirePosition } from './checkout/checkout.ts';
import { markCloneStale } from './checkout/clone.ts';
import { isEnvFile, placeEnvFiles } from './checkout/env-files.ts';
import { encodedFiles } from './checkout/filters.ts';
import { keepLineEndings } from './checkout/line-endings.ts';
import { readNote, type Slot, writeNote } from './checkout/slot.ts';
import { changedPaths, keepingTrackedFiles, undo } from './checkout/undo.ts';
import { noteWrite, startWriting, stopWriting } from './checkout/writing.ts';
import { commitCheck, isCommitCheck, placeCommitCheck } from './commands/commit-check.ts';
import { isOff, projectCommands } from './commands/detect.ts';
import { foundPreparation } from './commands/detect-prepare.ts';
import { type Place, runCommand } from './commands/run.ts';
import { createScratchCommit } from './commits.ts';
import { goBuilds, keptBuilds } from './dependencies/build-caches.ts';
import { mirror } from './dependencies/mirror.ts';
import { providePinnedManager } from './dependencies/pinned-manager.ts';
import { planDependencies } from './dependencies/plan.ts';
import { isFile, realPath } from './disk.ts';
import { addPackages } from './packages.ts';
import { givenVariables, holdsAny, masking } from './secrets.ts';
import type { CommandResult, Worktree } from './types.ts';

/** Each file that commands may not write is a mount, and the sandbox takes only so many. */
const MOST_LOCKED = 300;

export interface OpenCheckout extends Place {
  /** A clean checkout's dependencies are exact, and no command runs in it without them. */
  clean: boolean;
  /** The ref that points at the last commit made here. */
  ref?: string;
  exclusively: <T>(work: () => Promise<T>) => Promise<T>;
  /** Why the checkout is not ready to test in. */
  failure?: CommandResult;
}

async function prepare(checkout: OpenCheckout, dependenciesChanged: boolean): Promise<CommandResult | undefined> {
  const { slot, clean } = checkout;
  const chosen = slot.context.settings.get('prepare');
  const command = chosen ?? foundPreparation(slot.context.repo.root, slot.path);
  if (clean) writeNote(slot, 'prepared', undefined);
  if (!command || isOff(command)) return undefined;
  if (!clean && !dependenciesChanged && readNote(slot, 'prepared') === command) return undefined;
  const run = () => runCommand(checkout, command);
  // The run is about the committed files, so a generator that nobody chose may not rewrite them.
  const result = await (chosen ? run() : keepingTrackedFiles(slot, run));
  writeNote(slot, 'prepared', result.exitCode === 0 ? command : undefined);
  // Tests may not need what a command that was only found writes. If they do, their own failure names the setting.
  if (result.exitCode === 0 || !chosen) return undefined;
  return { ...result, output: `The "prepare" command failed:\n${result.output}` };
}

/** Brings in what the commit lacks: dependencies, `env-files`, and whatever `prepare` builds. */
export async function setUpCheckout(checkout: OpenCheckout, commit: string): Promise<void> {
  const { slot, clean } = checkout;
  await providePinnedManager(slot, (command) => runCommand(checkout, command, { timeoutMs: 60_000 }));
  const { copies, failure } = await planDependencies(slot, commit);
  const builds = clean ? [...keptBuilds(slot), ...(await goBuilds(checkout))] : [];
  const changed = await mirror(slot, [...copies, ...builds], clean);
  placeEnvFiles(slot);
  checkout.failure = failure ?? (await prepare(checkout, changed));
}

function withGitAdvice(result: CommandResult): CommandResult {
  if (
    !/\.git\/\S*'?: (Read-only file system|Operation not permitted)|insufficient permission for adding/.test(
      result.output,
    )
  )
    return result;
  const advice =
    'Git can only read here, and Kairos commits your files itself. Use `mv` and `rm` in place of `git mv` and `git rm`, and `git show HEAD:FILE > FILE` to undo an edit.';
  return { ...result, output: `${result.output}\n${advice}` };
}

function isPrivate(slot: Slot, path: string, values: string[]): boolean {
  const named = resolve(slot.path, path);
  const real = realPath(named);
  const spellings = [named, real].map((file) => relative(slot.path, file));
  return spellings.some((file) => /(^|\/)\.git(\/|$)/i.test(file) || isEnvFile(slot, file)) || holdsAny(real, values);
}

export async function worktreeOf(checkout: OpenCheckout): Promise<Worktree> {
  const { slot, clean, exclusively } = checkout;
  const { context } = slot;
  const privateValues = await context.privateValues();
  const encoded = clean ? [] : await encodedFiles(slot);
  return {
    path: slot.path,
    preparedBy: readNote<string>(slot, 'prepared'),
    async commands() {
      const commit = await commitCheck(slot);
      return { ...projectCommands(slot.path, context.settings), ...(commit && { commit }) };
    },
    async run(command, options) {
      const { failure } = checkout;
      if (failure && clean) return failure;
      if (clean && isCommitCheck(command)) {
        markCloneStale(slot);
        return runCommand(
          { ...checkout, readable: await placeCommitCheck(slot, true), writesGit: true },
          command,
          options,
        );
      }
      const readable = isCommitCheck(command) ? await placeCommitCheck(slot, false) : [];
      const locked = encoded.slice(0, MOST_LOCKED).filter((file) => isFile(join(slot.path, file)));
      // In an agent's worktree commands run despite a failed install, so that the agent can fix the cause.
      const result = withGitAdvice(await runCommand({ ...checkout, readable, locked }, command, options));
      if (!failure || result.exitCode === 0) return result;
      return {
        ...result,
        output: `${failure.output.slice(0, 2000)}\n\n${result.output}`,
        need: result.need ?? failure.need,
      };
    },
    async writing(paths, work) {
      await exclusively(() => startWriting(slot, paths));
      const startedAt = Date.now();
      try {
        return await work((path) => noteWrite(slot, path));
      } finally {
        await exclusively(() => keepLineEndings(slot).then(() => stopWriting(slot, paths, startedAt)));
      }
    },
    changedPaths: () => exclusively(() => changedPaths(slot)),
    undo: (paths) => exclusively(() => undo(slot, paths)),
    commit: (message) => exclusively(() => commitEdits(slot, message, checkout.ref)),
    addPackages: (packages, options) =>
      exclusively(async () => {
        const result = await addPackages(slot, packages, options);
        if (result.exitCode !== 0) return result;
        const position = requirePosition(slot);
        await setUpCheckout(
          checkout,
          await createScratchCommit(context.repo, await currentTree(slot, position), [position.commit], 'Add packages'),
        );
        return result;
      }),
    mask: masking(givenVariables(context.repo, context.settings)),
    isPrivate: (path) => encoded.includes(path) || isPrivate(slot, path, privateValues),
  };
}
