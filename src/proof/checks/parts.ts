import { join } from 'node:path';
import { joinParts, splitParts } from '../../workspace/commands/parts.ts';
import { isFolder } from '../../workspace/disk.ts';
import type { Worktree } from '../../workspace/types.ts';
import { type Observed, type ObserveOptions, observe } from '../runners/index.ts';
import { MESSAGE_LENGTH, type TestResult } from '../runners/types.ts';
import { foundNoTests } from '../runners/no-tests.ts';

/** A project that fails with no failing test gets a result for its folder, or the others' results would hide it. */
function resultsOf({ tests = [], exitCode, output, folder }: Observed & { folder: string }): TestResult[] {
  if (exitCode === 0 || tests.some(({ status }) => status === 'failed')) return tests;
  const message = output.trim().slice(-MESSAGE_LENGTH);
  return [...tests, { file: folder, titles: [], status: 'failed', message, unloadable: true }];
}

/** Runs the projects of a test command one by one, so that one's failure can't keep the next from running. */
export async function observeParts(worktree: Worktree, command: string, options: ObserveOptions): Promise<Observed> {
  const parts = splitParts(command);
  const present = parts.filter(({ folder }) => isFolder(join(worktree.path, folder)));
  const all = [];
  for (const part of present.length > 0 ? present : parts) {
    const { folder } = part;
    const observed = await observe(worktree, joinParts([part]), { ...options, project: folder });
    if (parts.length === 1) return observed;
    all.push({ ...observed, folder });
    if (observed.timedOut) break;
  }
  const withTests = all.filter((run) => !foundNoTests(run));
  const runs = withTests.length > 0 ? withTests : all;
  const failed = runs.filter(({ exitCode }) => exitCode !== 0);
  return {
    exitCode: failed[0]?.exitCode ?? 0,
    output: (failed.length > 0 ? failed : runs).map(({ output }) => output).join('\n'),
    timedOut: runs.some(({ timedOut }) => timedOut),
    durationMs: all.reduce((sum, { durationMs }) => sum + durationMs, 0),
    need: failed.find(({ need }) => need)?.need,
    tests: runs.some(({ tests }) => tests) ? runs.flatMap(resultsOf) : undefined,
  };
}
