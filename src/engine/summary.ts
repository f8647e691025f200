import type { Outcome } from './flow.ts';
import type { OpenGate } from './gate.ts';
import { headOf, lastResult, type RunRecord, type RunState } from './record.ts';

/** What screens show of a run, and what `--json` prints. It can always be rebuilt from the journal. */
export interface RunSummary {
  id: string;
  title: string;
  flow: string;
  state: RunState;
  gates: OpenGate[];
  /** Null until the run has a commit. */
  branch: string | null;
  worktree: string | null;
  /** The person's checkout that holds the run's artifacts. */
  checkout?: string;
  /** Only for a run of the fleet: the worker that last held it. */
  worker?: string | null;
  base: string;
  head?: string;
  costUsd: number;
  unpricedTokens: number;
  unreportedCalls?: number;
  budgetUsd?: number;
  effort?: string;
  /** What a run that works toward a goal is trying to reach. */
  goal?: string;
  agents: { step: string; role: string; model: string; startedAt: string }[];
  /** What the engine itself is doing, such as running a check. Only a running process knows it. */
  doing?: string;
  /** The provider's limit that the run waits on. */
  limit?: { reason: string; until: string };
  error?: string;
  hint?: string;
  /** The exit code of a failed run: 2 if the settings caused the failure. */
  exitCode?: number;
  outcome?: Omit<Outcome, 'carried'>;
  createdAt: string;
  updatedAt: string;
}

export function summarize(
  record: RunRecord,
  live: { checkout?: string; worktree?: string; budgetUsd?: number; idle?: boolean; doing?: string },
): RunSummary {
  const { created, limit, outcome, pause } = record;
  const head = headOf(record);
  const report = lastResult<Pick<RunSummary, 'effort' | 'goal'>>(record, ['report']);
  return {
    id: record.id,
    title: created.title,
    flow: record.flow.flow,
    state: record.state === 'running' && live.idle ? 'waiting' : record.state,
    gates: [...record.gates.values()],
    branch: head && head !== created.base ? created.branch : null,
    worktree: live.worktree ?? null,
    checkout: live.checkout,
    base: created.base,
    head,
    costUsd: Number(record.costUsd.toFixed(6)),
    unpricedTokens: record.unpricedTokens,
    unreportedCalls: record.unreportedCalls || undefined,
    budgetUsd: record.budgetUsd ?? live.budgetUsd,
    effort: report?.effort,
    goal: report?.goal,
    agents: [...record.agents.values()].map(({ step, role, model, at }) => ({ step, role, model, startedAt: at })),
    doing: record.state === 'running' ? live.doing : undefined,
    limit: limit && { reason: limit.reason, until: limit.until },
    error: pause?.error,
    hint: pause?.hint,
    exitCode: pause?.exitCode,
    outcome: outcome && { result: outcome.result, lines: outcome.lines, findings: outcome.findings },
    createdAt: created.at,
    updatedAt: record.updatedAt,
  };
}
