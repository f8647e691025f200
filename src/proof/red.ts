import { readChange } from './change/change.ts';
import { testSide } from './change/test-side.ts';
import { commandsFor } from './checks/commands.ts';
import { runFiles } from './checks/narrow.ts';
import { runTouched } from './checks/projects.ts';
import { earlierRun, failures, finished, passed, type CheckRun, runCheck } from './checks/run.ts';
import { foundNoTests } from './checks/summary.ts';
import { testId } from './runners/types.ts';
import type { ProofContext, RedResult } from './types.ts';

/** Whether tests that were written before the code fail. One that can't be compiled or imported yet does. */
export async function checkRed(
  context: ProofContext,
  { base, commit }: { base: string; commit: string },
): Promise<RedResult> {
  const change = await readChange(context.repo, base, commit);
  const { test: command } = await commandsFor(context, change.base, change.head);
  if (change.files.length === 0) return { red: false, failing: [], output: 'No file changed.' };

  const files = [...(await testSide(context.repo, change, 'after')).edits.keys()];
  const { check, run } = await runTouched(context, change, command, (tests) => {
    context.onProgress?.(`Running the new tests with ${tests.command}`);
    return runFiles(context, tests, change.head, files, { reuse: finished });
  });
  if (!check || !run) return { red: false, failing: [], output: 'The project has no test command.' };
  if (passed(run) || foundNoTests(run) || !finished(run)) return { red: false, failing: [], output: run.output };

  const before: CheckRun =
    (await earlierRun(context, check, change.base)) ?? (await runCheck(context, check, change.base));
  const failedBefore = new Set(failures(before).map(testId));
  const failing = [...new Set(failures(run).map(testId))].filter((id) => !failedBefore.has(id));
  const brokeOff = failures(run).length === 0 && (passed(before) || foundNoTests(before) || before.tests !== undefined);
  return { red: failing.length > 0 || brokeOff, failing, output: run.output };
}
