import { changeOf } from '../../app/diff.ts';
import { isMerged } from '../../app/merged.ts';
import { HAS_RESULT } from '../../app/store.ts';
import { describeEvent } from '../../app/text/event.ts';
import type { Report } from '../../artifacts/report.ts';
import { callsIn, type CallUsage, gotReply, sumUsage } from '../../artifacts/usage.ts';
import type { JournalEvent } from '../../engine/events.ts';
import type { Gap } from '../../engine/evidence.ts';
import { foldEvents, lastResult } from '../../engine/record.ts';
import { phasesBegun } from '../../engine/rewind.ts';
import type { Store } from '../../engine/store.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { definitionOf } from '../../flows/index.ts';
import { oneLine } from '../../lib/format.ts';
import type { Repo } from '../../lib/repo.ts';
import type { Proof } from '../../proof/types.ts';
import { readPullLink } from '../../trackers/pulls/link.ts';
import { git } from '../../workspace/git.ts';
import { phasesOf } from './phases.ts';
import { spansIn, timelineOf } from './timeline.ts';

const LAST_ACTIONS = 4;
const LAST_LOG_LINES = 2000;

/** The totals of the calls that share a role or a model, the most expensive first. */
export function totalsBy(key: 'role' | 'model', all: CallUsage[]) {
  const calls = key === 'model' ? all.filter(gotReply) : all;
  return [...new Set(calls.map((call) => call[key]))]
    .map((name) => ({ name, ...sumUsage(calls.filter((call) => call[key] === name)) }))
    .sort((a, b) => b.costUsd - a.costUsd);
}

/** A damaged run has no flow. */
export const hasChain = ({ flow }: RunSummary): boolean => Boolean(flow && definitionOf(flow).hasChain);

/** What the person asked for, in full. Each kind of run has its own name for it. */
function requestIn(events: JournalEvent[]): string | undefined {
  const { input } = events.find((event) => event.type === 'flow-started') ?? {};
  const { request, job, opening } = (input ?? {}) as { request?: string; job?: string; opening?: { request: string } };
  return request ?? job ?? opening?.request;
}

/** Where a finished run's branch can go, and whether it is there already. */
async function resultOf(repo: Repo, run: RunSummary) {
  if (run.state !== 'done' || !HAS_RESULT.test(run)) return undefined;
  const [into, merged] = await Promise.all([git(repo.root, ['branch', '--show-current']), isMerged(repo, run)]);
  return { into, merged, pull: readPullLink(repo, run.id)?.number };
}

export async function runView(repo: Repo, store: Store, run: RunSummary) {
  const events = await store.events(run.id);
  const record = foldEvents(run.id, events);
  const spans = spansIn(events, Date.now(), run.state === 'running');
  const activity = run.agents.length > 0 ? store.activity(run.id) : [];
  const proof = lastResult<Proof>(record, ['prove']);
  const report = lastResult<Report>(record, ['report']);
  const checks = (proof?.checks ?? []).map((check) =>
    check.command === report?.passedBefore ? { ...check, passedBefore: true } : check,
  );
  return {
    run,
    hasChain: hasChain(run),
    request: requestIn(events),
    change: await changeOf(repo, run).catch(() => ({ base: run.base, head: run.head ?? run.base })),
    result: await resultOf(repo, run),
    gaps: lastResult<{ gaps?: Gap[] }>(record, ['prove', 'gaps'])?.gaps,
    phasesBegun: phasesBegun(record),
    phases: phasesOf(run, spans, report),
    timeline: timelineOf(spans),
    agents: run.agents.map((agent) => ({
      ...agent,
      actions: activity
        .filter(({ step, at }) => step === agent.step && at >= agent.startedAt)
        .slice(-LAST_ACTIONS)
        .map(({ kind, text }) => ({ kind, text: oneLine(text, 240) })),
    })),
    checking: spans.flatMap(({ kind, state, name }) => (kind === 'check' && state === 'open' ? name : [])),
    told: record.corrections,
    byRole: totalsBy('role', callsIn(events)),
    proof: proof && { checks, criteria: proof.criteria },
  };
}

export type RunView = Awaited<ReturnType<typeof runView>>;

/** The lines of `kairos log`. */
export async function logOf(store: Store, id: string) {
  const lines = (await store.events(id)).flatMap((event) =>
    describeEvent(event).map((text) => ({ at: event.at, text })),
  );
  return lines.slice(-LAST_LOG_LINES);
}

export type Log = Awaited<ReturnType<typeof logOf>>;
