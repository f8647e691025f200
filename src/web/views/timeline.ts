import type { JournalEvent } from '../../engine/events.ts';
import { label } from '../../app/document/tone.ts';

/** A stretch of time in which an agent or a check worked, or a gate was open. */
export interface Span {
  step: string;
  kind: 'agent' | 'check' | 'gate';
  /** A role, the kind of check, or a gate's title. */
  name: string;
  start: number;
  end: number;
  state: 'done' | 'failed' | 'open' | 'cut';
}

export interface Timeline {
  /** `left` and `width` are shares of the whole. Spans of one name that overlap get a lane each. */
  lanes: { name: string; bars: (Span & { left: number; width: number })[] }[];
  /** Time in which something worked, and in which only a person was awaited. */
  workedMs: number;
  waitedMs: number;
  mostAtOnce: number;
}

const CHECKS: Record<string, string> = { baseline: 'Baseline', red: 'Red tests', prove: 'Proof' };

/** A gate may wait for days. A pause is drawn no longer than this share of the working time. */
const LONGEST_PAUSE = 0.06;

/** Whether an agent's reply, a baseline or a proof is a failure. */
function wentWrong(result: unknown): boolean {
  const { status, state, findings = [] } = (result ?? {}) as { status?: string; state?: string; findings?: unknown[] };
  return ['blocked', 'failed', 'failing', 'broken'].includes(status ?? state ?? '') || findings.length > 0;
}

/** A span that is still open ends at `now`. Unless the run `isWorking`, only a gate can be. */
export function spansIn(events: readonly JournalEvent[], now: number, isWorking: boolean): Span[] {
  const spans: Span[] = [];
  const open = new Map<string, Span>();
  let last = 0;

  function close(span: Span | undefined, end: number, state: Span['state']): void {
    if (span) open.delete(Object.assign(span, { end, state }).step);
  }
  function begin(step: string, kind: Span['kind'], name: string, start: number): void {
    if (kind === 'gate' && open.has(step)) return;
    close(open.get(step), start, 'cut');
    const span: Span = { step, kind, name, start, end: now, state: 'open' };
    spans.push(span);
    open.set(step, span);
  }
  function cut(end: number, alsoGates: boolean): void {
    for (const span of open.values()) if (alsoGates || span.kind !== 'gate') close(span, end, 'cut');
  }

  for (const event of events) {
    const at = Date.parse(event.at);
    if (event.type === 'agent-started') begin(event.step, 'agent', event.role, at);
    else if (event.type === 'gate-opened') begin(event.step, 'gate', event.gate.title, at);
    else if (event.type === 'step-started' && CHECKS[event.kind])
      begin(event.step, 'check', CHECKS[event.kind] ?? '', at);
    else if (event.type === 'step-done') close(open.get(event.step), at, wentWrong(event.result) ? 'failed' : 'done');
    else if (event.type === 'gate-answered') close(open.get(event.step), at, 'done');
    else if (event.type === 'limited') close(open.get(event.step), at, 'cut');
    else if (event.type === 'paused') cut(at, event.state === 'stopped' || event.state === 'failed');
    else if (event.type === 'rewound' || event.type === 'done') cut(at, true);
    // After a crash, open spans end at the last event before it.
    else if (event.type === 'resumed') cut(last, false);
    last = at;
  }
  if (!isWorking) cut(last, false);
  return spans;
}

export function timelineOf(spans: Span[]): Timeline {
  const edges = spans
    .flatMap((span) => [
      { span, at: span.start, change: 1 },
      { span, at: span.end, change: -1 },
    ])
    .sort((a, b) => a.at - b.at || a.change - b.change);
  const underWay = { agent: 0, check: 0, gate: 0 };
  const stretches = edges.map(({ span, at, change }, index) => {
    underWay[span.kind] += change;
    const until = edges[index + 1]?.at ?? at;
    return { at, ms: until - at, working: underWay.agent + underWay.check, isAsking: underWay.gate > 0 };
  });
  const sum = (parts: typeof stretches) => parts.reduce((total, { ms }) => total + ms, 0);
  const workedMs = sum(stretches.filter(({ working }) => working > 0));

  const drawnAt = new Map<number, number>();
  let length = 0;
  for (const { at, ms, working } of stretches) {
    drawnAt.set(at, length);
    length += working > 0 ? ms : Math.min(ms, workedMs * LONGEST_PAUSE || 1);
  }
  const share = (at: number) => (drawnAt.get(at) ?? 0) / (length || 1);

  const lanes: Timeline['lanes'] = [];
  for (const span of spans) {
    const name = { agent: label(span.name), check: 'Checks', gate: 'You' }[span.kind];
    const bar = { ...span, left: share(span.start), width: share(span.end) - share(span.start) };
    const free = lanes.find((lane) => lane.name === name && (lane.bars.at(-1)?.end ?? 0) <= span.start);
    if (free) free.bars.push(bar);
    else lanes.splice(lanes.findLastIndex((lane) => lane.name === name) + 1 || lanes.length, 0, { name, bars: [bar] });
  }
  const rank = ({ name }: { name: string }) => ['Checks', 'You'].indexOf(name);
  return {
    lanes: lanes.sort((a, b) => rank(a) - rank(b)),
    workedMs,
    waitedMs: sum(stretches.filter(({ working, isAsking }) => working === 0 && isAsking)),
    mostAtOnce: stretches.reduce((most, { working, ms }) => (ms > 0 ? Math.max(most, working) : most), 0),
  };
}
