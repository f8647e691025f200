import type { OpenGate } from '../../engine/gate.ts';
import type { RunState } from '../../engine/record.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { oneLine } from '../../lib/format.ts';
import { isSerious, tally } from '../../engine/rows.ts';
import { label } from '../../app/document/tone.ts';

const PAGE = 50;
const LONGEST_LINE = 200;

function rowOf({ id, title, flow, state, updatedAt, ...run }: RunSummary) {
  const doing = [...run.gates.map((gate) => gate.title), ...run.agents.map(({ role }) => label(role))].join(', ');
  const now = oneLine(doing || (run.doing ?? run.limit?.reason ?? run.error ?? ''), LONGEST_LINE);
  const spend = { costUsd: run.costUsd, unpricedTokens: run.unpricedTokens, unreportedCalls: run.unreportedCalls };
  return { id, title: title || id, flow, state, result: run.outcome?.result, now, spend, updatedAt };
}

export type RunRow = ReturnType<typeof rowOf>;

function entryOf(run: RunSummary, gate: OpenGate) {
  const { key, title, openedAt, attention = [], decided = [], checks = [], rows = [], questions = [] } = gate;
  return {
    run: rowOf(run),
    key,
    title,
    openedAt,
    lead: oneLine(attention[0] ?? rows.find(isSerious)?.description ?? decided[0] ?? '', LONGEST_LINE),
    rows: tally(rows),
    questions: questions.length,
    checks: { all: checks.length, failed: checks.filter(({ passed }) => !passed).length },
  };
}

export function inboxOf(repo: string, runs: RunSummary[]) {
  const gates = runs
    .flatMap((run) => run.gates.map((gate) => ({ run, gate })))
    .sort((a, b) => a.gate.openedAt.localeCompare(b.gate.openedAt));
  const inState = (most: number, ...states: RunState[]) =>
    runs
      .filter((run) => states.includes(run.state) && run.gates.length === 0)
      .slice(0, most)
      .map(rowOf);
  return {
    repo,
    runs: runs.length,
    waiting: gates.length,
    /** Those that have waited longest. */
    gates: gates.slice(0, PAGE).map(({ run, gate }) => entryOf(run, gate)),
    working: inState(PAGE, 'running', 'waiting'),
    halted: inState(5, 'failed', 'interrupted'),
    finished: inState(5, 'done'),
  };
}

export type Inbox = ReturnType<typeof inboxOf>;

/** The runs that hold every word of `q`. `counts` are by state, before `state` narrows them. */
export function searchRuns(runs: RunSummary[], { q = '', state, pages }: Record<string, string | undefined>) {
  const words = q.toLowerCase().split(/\s+/);
  const found = runs.filter((run) => {
    const { id, title, flow, state, branch, outcome, error, limit } = run;
    const text = [id, title, flow, state, branch, outcome?.result, error, limit?.reason, rowOf(run).now]
      .join(' ')
      .toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const counts: Partial<Record<RunState, number>> = {};
  for (const run of found) counts[run.state] = (counts[run.state] ?? 0) + 1;
  const fitting = state ? found.filter((run) => run.state === state) : found;
  return { counts, total: fitting.length, rows: fitting.slice(0, PAGE * (Number(pages) || 1)).map(rowOf) };
}

export type RunList = ReturnType<typeof searchRuns>;
