import type { Change } from '../change/change.ts';
import { testId } from '../runners/types.ts';
import type { ProofContext, ProofRequest } from '../types.ts';
import { withoutFlakes } from './flaky.ts';
import { runRelated } from './related.ts';
import {
  type Check,
  earlierRun,
  failures,
  finished,
  passed,
  measure,
  isTimed,
  type CheckRun,
  type RunOptions,
  rememberRun,
  runCheck,
  timeLimit,
} from './run.ts';
import { runUntilSilent } from './silence.ts';
import { foundNoTests, summarise } from './summary.ts';
import { asUnsteady, failingAgain, madeUnsteady } from './unsteady.ts';
import { isAccepted } from './waivers.ts';

const LONGEST_SILENCE_MS = 60_000;

export const runOnBase = async (context: ProofContext, check: Check, { base }: Change): Promise<CheckRun> =>
  measure(context, await runCheck(context, check, base, { reuse: (run) => !run.timedOut }));

/** A suite that was never timed may be slow or may hang. If it stops printing, timing the base shows which. */
async function runUnmeasured(
  context: ProofContext,
  check: Check,
  change: Change,
  options: RunOptions,
): Promise<CheckRun> {
  const run = await runUntilSilent(context, check, change.head, LONGEST_SILENCE_MS, options);
  if (!run.silent) return run;
  context.onProgress?.('The tests have fallen silent. Timing them on the base');
  await runOnBase(context, check, change);
  if (timeLimit(context, check) > run.durationMs) return runCheck(context, check, change.head, options);
  return { ...run, output: '[Stopped: silent for far longer than the whole suite takes on the base]' };
}

/** Tests that failed on this very tree before now pass: the machine was put right, or this run was lucky. */
async function unlessLucky(
  context: ProofContext,
  change: Change,
  earlier: CheckRun | undefined,
  run: CheckRun,
): Promise<CheckRun> {
  if (!earlier || !finished(earlier)) return run;
  const stillFailing = new Set(failures(run).map(testId));
  const failed = earlier.tests || passed(earlier) ? failures(earlier).map(testId) : [earlier.command];
  const mended = failed.filter((id) => !stillFailing.has(id) && (run.tests || passed(run)));
  const again = await failingAgain(context, earlier, change.head, mended);
  const blamed = again.length > 0 ? await madeUnsteady(context, earlier, change, again) : [];
  return blamed.length > 0 ? asUnsteady(earlier, blamed, []) : run;
}

/** The project's tests on the changed tree, with flaky failures told apart. */
export async function runSuite(
  context: ProofContext,
  check: Check,
  change: Change,
  request: ProofRequest,
): Promise<CheckRun> {
  const reuse = (run: CheckRun) => finished(run) && isAccepted(summarise(run), request.waivedFailures);
  const earlier = await earlierRun(context, check, change.head);
  if (earlier && (earlier.unsteady || reuse(earlier))) return earlier;
  context.onProgress?.(`Running ${check.command}`);
  const related = request.scope === 'related' && (await runRelated(context, check, change, request, { reuse }));
  if (related && related.unsteady) await rememberRun(context, change.head, { ...related, command: check.command });
  if (related) return related;

  const timed = isTimed(context, check);
  const run = measure(
    context,
    await (timed ? runCheck(context, check, change.head, { reuse }) : runUnmeasured(context, check, change, { reuse })),
  );
  if (foundNoTests(run)) return run;
  const settled = reuse(run)
    ? await unlessLucky(context, change, earlier, run)
    : await withoutFlakes(context, run, change);
  if (settled !== run) await rememberRun(context, change.head, settled);
  return settled;
}
