import type { OpenGate } from '../../engine/gate.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { EXIT } from '../../lib/errors.ts';
import { formatCost, formatDuration, oneLine } from '../../lib/format.ts';
import type { Output } from './output.ts';
import { describeGate } from './gate.ts';
import { bold, columns, dim, green, plain, red, yellow } from '../../lib/style.ts';

/** The exit code that shells use for a command ended by Ctrl-C. */
const INTERRUPTED = 130;

function howToAnswer({ id, gates }: RunSummary, gate: OpenGate): string {
  const where = `--run ${id}${gates.length > 1 ? ` --gate ${gate.name}` : ''}`;
  const { approve, changes, skip } = gate.choices;
  const [row] = gate.rows ?? [];
  const extras = [
    gate.options && '--option N',
    row && `--set ${row.id}=${row.options.find((option) => option !== row.recommended)}`,
    gate.questions?.length && `--answer ${gate.questions[0]?.id}="…"`,
  ].filter(Boolean);
  return columns(
    [
      approve && [
        `  kairos approve ${where}${gate.needsReason ? ' --reason "…"' : ''}`,
        dim(plain(approve) + (extras.length > 0 ? ` (also: ${extras.join(', ')})` : '')),
      ],
      changes && [`  kairos changes ${where} "…"`, dim(changes)],
      skip && [`  kairos skip ${where}`, dim(skip)],
      [`  kairos ask --run ${id} "…"`, dim('get an answer, and change nothing')],
      [`  kairos stop --run ${id}`, dim('stop, and keep all that is done')],
    ].filter((row) => Array.isArray(row)),
  );
}

function outcomeLines({ id, outcome, branch }: RunSummary, merged: boolean): string[] {
  const lines = (outcome?.lines ?? []).map((text) => `  ${plain(text)}`);
  if (!outcome || outcome.result === 'reported') return lines;
  const verdict = outcome.result === 'verified' ? green('Verified') : yellow('Done, but unverified');
  return [
    `${bold(verdict)}: branch ${branch}`,
    ...lines,
    dim(merged ? 'It is merged into your branch.' : `Take it with: kairos merge ${id}   (or: diff, pr, revise)`),
  ];
}

/** Where a run stands, and what to do next. */
export function describeRun(run: RunSummary, { gates = true, whole = false, merged = false } = {}): string {
  const resume = dim(`Go on with: kairos resume --run ${run.id}`);
  const working = run.agents.map(
    ({ role, model, startedAt }) => `  ${role} on ${model}, for ${formatDuration(Date.now() - Date.parse(startedAt))}`,
  );
  const limit = run.limit
    ? [yellow(`Waiting for a limit until ${new Date(run.limit.until).toLocaleString()}: ${plain(run.limit.reason)}`)]
    : [];
  const screen = { width: 80, height: 22, forTheRest: `kairos status ${run.id} --all` };
  const byState = {
    done: outcomeLines(run, merged),
    running: [...working, ...(run.doing ? [`  engine: ${oneLine(plain(run.doing))}`] : []), ...limit],
    waiting: run.gates.length > 0 ? [] : [...limit, resume],
    interrupted: [resume],
    stopped: [resume],
    failed: [`${red('error:')} ${plain([run.error, run.hint].filter(Boolean).join('\n'))}`, resume],
  };
  return [
    `${bold(run.id)}: ${run.state}, ${formatCost(run)}`,
    ...(run.goal ? [`Goal: ${oneLine(plain(run.goal))}`] : []),
    ...byState[run.state],
    ...run.gates.flatMap((gate) => [
      ...(gates ? ['', describeGate(run, gate, whole ? undefined : screen)] : []),
      '',
      howToAnswer(run, gate),
    ]),
  ].join('\n');
}

export function exitCodeOf({ state, outcome, exitCode }: RunSummary): number {
  const done = outcome?.findings ? EXIT.failed : EXIT.ok;
  return {
    done,
    running: EXIT.ok,
    waiting: EXIT.waiting,
    interrupted: INTERRUPTED,
    stopped: EXIT.failed,
    failed: exitCode ?? EXIT.failed,
  }[state];
}

export const runOutput = (run: RunSummary, options?: { gates: boolean }): Output => ({
  json: run,
  text: describeRun(run, options),
  exitCode: exitCodeOf(run),
});
