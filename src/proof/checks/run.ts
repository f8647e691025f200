import type { CheckName, CommandOptions, Snapshot, Worktree } from '../../workspace/types.ts';
import type { Observed } from '../runners/index.ts';
import type { TestResult } from '../runners/types.ts';
import type { ProofContext } from '../types.ts';
import { recall, remember } from './cache.ts';
import { observeParts } from './parts.ts';

export interface Check {
  name: CheckName;
  command: string;
}

export interface CheckRun extends Check, Observed {
  cached?: boolean;
  /** Whether some test files were left out. */
  partial?: boolean;
  /** Ids of tests that failed, and then passed on the same tree. */
  flaky?: string[];
  /** What failed here passes on some runs, and the change is the cause. A lucky run must not replace this one. */
  unsteady?: boolean;
  /** All that a failed check other than the tests printed, of which `output` is only the start and the end. */
  lines?: string[];
}

export interface RunOptions {
  /** Which cached result may be used in place of a new run. By default, only a pass. */
  reuse?: (run: CheckRun) => boolean;
  /** Runs afresh: no cache is read, the runner's included, and the result is not stored. */
  probe?: boolean;
  timeoutMs?: number;
  signal?: AbortSignal;
  onLine?: () => void;
}

const UNMEASURED_LIMIT_MS = 60 * 60_000;
const SHORTEST_LIMIT_MS = 60_000;
const MOST_KEPT_CHARACTERS = 5_000_000;

export const failures = (run: CheckRun): TestResult[] => run.tests?.filter(({ status }) => status === 'failed') ?? [];
export const passed = (run: CheckRun) => run.exitCode === 0 && failures(run).length === 0;
export const finished = (run: CheckRun) => !run.timedOut && !run.need;

export const measuredMs = ({ repo }: ProofContext, { command }: Check) => recall<number>(repo, ['duration', command]);

/** Whether the check's time limit comes from a measured run or a setting, and is not just the default. */
export const isTimed = (context: ProofContext, check: Check) =>
  measuredMs(context, check) !== undefined || Boolean(context.settings.source('command-timeout'));

export function timeLimit(context: ProofContext, check: Check): number {
  if (context.settings.source('command-timeout')) return context.settings.get('command-timeout');
  const measured = measuredMs(context, check);
  return measured === undefined ? UNMEASURED_LIMIT_MS : Math.max(SHORTEST_LIMIT_MS, measured * 5);
}

/** Notes how long a whole check takes, which sets its time limit from now on. A run that ended early is ignored. */
export function measure(context: ProofContext, run: CheckRun): CheckRun {
  const ranThrough = !run.timedOut && (passed(run) || run.tests?.some(({ status }) => status === 'passed'));
  if (ranThrough && run.durationMs > (measuredMs(context, run) ?? -1)) {
    remember(context.repo, ['duration', run.command], run.durationMs);
  }
  return run;
}

async function keyOf({ workspace }: ProofContext, { command }: Check, { tree }: Snapshot): Promise<unknown[]> {
  return ['run', tree, command, await workspace.fingerprint()];
}

export async function earlierRun(context: ProofContext, check: Check, at: Snapshot): Promise<CheckRun | undefined> {
  const run = context.fresh ? undefined : recall<CheckRun>(context.repo, await keyOf(context, check, at));
  return run && { ...run, name: check.name, cached: true };
}

export async function rememberRun(context: ProofContext, at: Snapshot, run: CheckRun): Promise<void> {
  remember(context.repo, await keyOf(context, run, at), run);
}

async function runKeepingLines(worktree: Worktree, command: string, options: CommandOptions) {
  const lines: string[] = [];
  let size = 0;
  function onLine(line: string): void {
    size += line.length + 1;
    if (size <= MOST_KEPT_CHARACTERS)
      lines.push(line.replaceAll(`${worktree.path}/`, '').replaceAll(worktree.path, '.'));
  }
  const result = await worktree.run(command, { ...options, onLine });
  return result.exitCode === 0 || size > MOST_KEPT_CHARACTERS ? result : { ...result, lines };
}

/** One command on a clean checkout of one tree. */
export async function runCheck(
  context: ProofContext,
  check: Check,
  at: Snapshot,
  options: RunOptions = {},
): Promise<CheckRun> {
  const { reuse = passed, probe = false, timeoutMs = timeLimit(context, check), onLine } = options;
  const earlier = probe ? undefined : await earlierRun(context, check, at);
  if (earlier && reuse(earlier)) return earlier;

  const signal = AbortSignal.any([context.signal, options.signal].filter((given) => given !== undefined));
  const result = await context.workspace.withClean<Omit<CheckRun, keyof Check>>(at.commit, (worktree) =>
    check.name === 'test'
      ? observeParts(worktree, check.command, { signal, timeoutMs, onLine, fresh: probe || Boolean(context.fresh) })
      : runKeepingLines(worktree, check.command, { signal, timeoutMs }),
  );
  const run: CheckRun = { name: check.name, command: check.command, ...result };
  if (!probe) await rememberRun(context, at, run);
  return run;
}
