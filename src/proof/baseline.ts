import { isOff } from '../workspace/commands/detect.ts';
import { readTree, type Tree } from './change/trees.ts';
import { CHECK_NAMES, commandsAt, firstTestFile, whyNoTests } from './checks/commands.ts';
import { runCommitCheck } from './checks/commit.ts';
import { withoutFlakes } from './checks/flaky.ts';
import { type Check, isTimed, measure, passed, type CheckRun, rememberRun, runCheck } from './checks/run.ts';
import { runUntilSilent } from './checks/silence.ts';
import { foundNoTests, summarise } from './checks/summary.ts';
import type { Baseline, ProofContext } from './types.ts';

const CANNOT_START =
  /command not found|: not found$|No module named|Cannot find (module|package)|Missing script|not recognized|could not (resolve|compile)|COMPILATION ERROR|Could not resolve|failed to (download|get)/im;

/** Whether the suite failed before any test could run. */
function cannotRun(run: CheckRun): boolean {
  if (passed(run)) return false;
  if (run.timedOut || run.need) return true;
  if (run.tests) return run.tests.every((test) => test.unloadable);
  return run.exitCode === 126 || run.exitCode === 127 || CANNOT_START.test(run.output);
}

/** A suite that was never timed has no time limit, but is stopped if it prints nothing for `command-timeout`. */
async function runFirst(context: ProofContext, check: Check, tree: Tree): Promise<CheckRun> {
  if (check.name !== 'test' || isTimed(context, check)) return runCheck(context, check, tree);
  const { silent, ...run } = await runUntilSilent(context, check, tree, context.settings.get('command-timeout'));
  const why = 'The tests printed nothing for a long time: they hang, or need more time.';
  return silent ? { ...run, need: { setting: 'command-timeout', value: '2h', why } } : run;
}

/** All of the project's checks, before any change. */
export async function runBaseline(context: ProofContext, commit: string): Promise<Baseline> {
  const tree = await readTree(context.repo, commit);
  const commands = await commandsAt(context, tree);
  if (!commands.test && !isOff(context.settings.get('test')) && firstTestFile(tree)) {
    const missing = { command: '(no test command)', exitCode: 127, timedOut: false, durationMs: 0 };
    return { state: 'broken', checks: [summarise({ name: 'test', ...missing, output: whyNoTests(context, tree) })] };
  }
  const runs: CheckRun[] = [];
  for (const name of CHECK_NAMES) {
    const command = commands[name];
    if (!command) continue;
    context.onProgress?.(`Running ${command}`);
    const run =
      name === 'commit'
        ? await runCommitCheck(context, command, { base: tree, head: tree })
        : measure(context, await runFirst(context, { name, command }, tree));
    if (name === 'test' && foundNoTests(run)) continue;
    const settled = name === 'test' && !cannotRun(run) ? await withoutFlakes(context, run, { head: tree }) : run;
    if (settled !== run) await rememberRun(context, tree, settled);
    runs.push(settled);
  }
  const suite = runs.find(({ name }) => name === 'test');
  const checks = runs.map(summarise);
  if (suite && cannotRun(suite)) return { state: 'broken', checks };
  if (!runs.every(passed)) return { state: 'failing', checks };
  return { state: suite ? 'passing' : 'none', checks };
}
