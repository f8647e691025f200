import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { StepContext } from '../../engine/context.ts';
import { formatCommands } from '../../workspace/commands/detect-format.ts';
import { isOff } from '../../workspace/commands/detect.ts';
import { isFile } from '../../workspace/disk.ts';
import type { Worktree } from '../../workspace/types.ts';

const TIMEOUT_MS = 120_000;

/**
 * Runs the project's formatter and safe lint fixes on a writer's work, so that no call is paid for them. What they
 * change in other files is undone, and a tool that fails is left for the checks to report. Gives the
 * files that they rewrote.
 */
export async function formatWork({ session, signal }: StepContext, worktree: Worktree): Promise<string[]> {
  const changed = await worktree.changedPaths();
  const setting = session.settings.get('format');
  if (changed.length === 0 || isOff(setting)) return [];
  const commands = setting ? [setting] : formatCommands(worktree.path, changed);
  if (commands.length === 0) return [];
  const contentOf = (path: string) =>
    isFile(join(worktree.path, path)) ? hash('sha256', readFileSync(join(worktree.path, path))) : '';
  const before = changed.map(contentOf);
  await worktree.run(commands.join('; '), { signal, timeoutMs: TIMEOUT_MS });
  signal.throwIfAborted();
  await worktree.undo((await worktree.changedPaths()).filter((path) => !changed.includes(path)));
  return changed.filter((path, index) => contentOf(path) !== before[index]);
}
