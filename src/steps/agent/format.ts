import { readFileSync, writeFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import type { StepContext } from '../../engine/context.ts';
import { changedFiles, listFiles } from '../../workspace/changes.ts';
import { formatCommands } from '../../workspace/commands/detect-format.ts';
import { isOff } from '../../workspace/commands/detect.ts';
import { isFile, staysWithin } from '../../workspace/disk.ts';
import type { Worktree } from '../../workspace/types.ts';

const TIMEOUT_MS = 120_000;

function contentOf({ path: root }: Worktree, path: string): Buffer | undefined {
  return staysWithin(root, path) && isFile(join(root, path)) ? readFileSync(join(root, path)) : undefined;
}

function commandFor({ session }: StepContext, worktree: Worktree, paths: string[]): string {
  const setting = session.settings.get('format');
  if (paths.length === 0 || isOff(setting)) return '';
  return setting || formatCommands(worktree.path, paths).join('; ');
}

/** Runs the formatter, and gives each of these files that it rewrote. */
async function format({ signal }: StepContext, worktree: Worktree, command: string, paths: string[]) {
  const files = paths.map((path) => ({ path, before: contentOf(worktree, path) }));
  if (command) await worktree.run(command, { signal, timeoutMs: TIMEOUT_MS });
  return files.flatMap(({ path, before }) => {
    const after = contentOf(worktree, path);
    return before && after && !before.equals(after) ? { path, before, after } : [];
  });
}

/** Those of the files whose version at the run's base the formatter would rewrite too. */
async function unformattedAtBase(context: StepContext, commit: string, paths: string[], deleted: string[]) {
  const { repo, record, workspace } = context.session;
  const { base } = record.created;
  const [files, earlier] = await Promise.all([listFiles(repo, base), changedFiles(repo, base, commit)]);
  function originOf(path: string): string {
    // A new file may be a deleted one of its kind, moved.
    const names = [path, ...deleted.filter((gone) => extname(gone) === extname(path))];
    const atBase = names.map((name) => earlier.find((change) => change.path === name)?.from ?? name);
    return atBase.find((name) => files.includes(name)) ?? '';
  }
  const origins = paths.map(originOf).filter(Boolean);
  if (origins.length === 0) return [];
  const rewritten = await workspace.withClean(base, (clean) =>
    format(context, clean, commandFor(context, clean, origins), origins),
  );
  return paths.filter((path) => rewritten.some((file) => file.path === originOf(path)));
}

/**
 * Runs the project's formatter and safe lint fixes on a writer's work, so that no call is paid for them. So that no
 * unrelated line changes, it leaves other files alone, and those that the project did not keep formatted. A tool that
 * fails is left for the checks to report. Gives the files that it rewrote.
 */
export async function formatWork(context: StepContext, worktree: Worktree, commit: string): Promise<string[]> {
  const changed = await worktree.changedPaths();
  const command = commandFor(context, worktree, changed);
  if (!command) return [];
  const rewritten = await format(context, worktree, command, changed);
  function put(path: string, content: Buffer): void {
    if (contentOf(worktree, path)) writeFileSync(join(worktree.path, path), content);
  }
  // Until the base has been tried, a stop or a crash must find the files as the writer left them.
  for (const { path, before } of rewritten) put(path, before);
  await worktree.undo((await worktree.changedPaths()).filter((path) => !changed.includes(path)));
  context.signal.throwIfAborted();
  if (rewritten.length === 0) return [];

  const paths = rewritten.map(({ path }) => path);
  const deleted = changed.filter((path) => !isFile(join(worktree.path, path)));
  const leftAlone = await unformattedAtBase(context, commit, paths, deleted);
  context.signal.throwIfAborted();
  for (const { path, after } of rewritten) if (!leftAlone.includes(path)) put(path, after);
  return paths.filter((path) => !leftAlone.includes(path));
}
