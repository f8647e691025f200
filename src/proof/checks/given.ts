import type { CheckResult } from '../../engine/evidence.ts';
import type { ProofContext } from '../types.ts';
import { summarise } from './summary.ts';

export interface GivenCommand {
  command: string;
  /** A person let it run outside the sandbox. */
  outside?: boolean;
}

/** Runs a done command, or a part's check, on a clean checkout. It is never taken from a cache. */
export async function runGiven(
  context: ProofContext,
  commit: string,
  { command, outside }: GivenCommand,
): Promise<CheckResult> {
  context.onProgress?.(`Running ${command}`);
  const result = await context.workspace.withClean(commit, (worktree) =>
    worktree.run(command, { signal: context.signal, outsideSandbox: outside }),
  );
  return summarise({ name: 'test', command, ...result });
}
