import { KairosError } from '../lib/errors.ts';
import type { EventOf, JournalEvent } from './events.ts';
import type { CarriedByFlow, Outcome } from './flow.ts';
import { BY_RULE, type OpenGate } from './gate.ts';
import type { Recorded } from './replay.ts';
import { addUsage, type Spend } from './spend.ts';

export type RunState = 'running' | 'waiting' | 'interrupted' | 'stopped' | 'failed' | 'done';

export interface StepRecord extends Recorded {
  kind: string;
  /** How many results the flow had when the step began. */
  after: number;
}

/** The state of a run, computed from its journal. */
export interface RunRecord extends Spend {
  id: string;
  created: EventOf<'created'>;
  flow: EventOf<'flow-started'>;
  state: RunState;
  updatedAt: string;
  unattended: boolean;
  /** The current flow's results in journal order, without those that a rewind dropped. */
  results: StepRecord[];
  /** Those of the flows that came before it. */
  earlierResults: StepRecord[];
  /** Steps that have begun and not ended, with how many results the flow had at the time. */
  begun: Map<string, number>;
  agents: Map<string, EventOf<'agent-started'>>;
  gates: Map<string, OpenGate>;
  answers: EventOf<'gate-answered'>[];
  rewinds: number;
  limit?: EventOf<'limited'>;
  /** By the key of a brief, how often an agent has answered it since a person last gave input. */
  briefsAnswered: Map<string, number>;
  budgetUsd?: number;
  corrections: string[];
  attachments: EventOf<'attached'>[];
  pause?: EventOf<'paused'>;
  outcome?: Outcome;
}

function addResult(record: RunRecord, result: Omit<StepRecord, 'after'>): void {
  record.results.push({ ...result, after: record.begun.get(result.step) ?? record.results.length });
  const brief = record.agents.get(result.step)?.brief;
  if (brief) record.briefsAnswered.set(brief, (record.briefsAnswered.get(brief) ?? 0) + 1);
  record.begun.delete(result.step);
  record.agents.delete(result.step);
}

function clearLiveState(record: RunRecord, state: RunState): void {
  Object.assign(record, { state, pause: undefined, limit: undefined });
  record.agents.clear();
  record.gates.clear();
}

export function applyEvent(record: RunRecord, event: JournalEvent): void {
  record.updatedAt = event.at;
  switch (event.type) {
    case 'created':
      return;
    case 'flow-started':
      record.earlierResults = record.earlierResults.concat(record.results);
      Object.assign(record, { flow: event, results: [], outcome: undefined });
      record.briefsAnswered.clear();
      return clearLiveState(record, 'running');
    case 'resumed':
      Object.assign(record, { unattended: event.unattended ?? record.unattended, outcome: undefined });
      return clearLiveState(record, 'running');
    case 'step-started':
      if (!record.begun.has(event.step)) record.begun.set(event.step, record.results.length);
      return;
    case 'step-done':
      return addResult(record, event);
    case 'gate-opened':
      record.gates.set(event.step, { ...event.gate, key: event.key, name: event.step, openedAt: event.at });
      return;
    case 'gate-answered':
      record.gates.delete(event.step);
      record.answers.push(event);
      if (event.answer.by !== BY_RULE) record.briefsAnswered.clear();
      if (event.hash) addResult(record, { step: event.step, kind: 'gate', hash: event.hash, result: event.answer });
      return;
    case 'agent-started':
      record.limit = undefined;
      record.agents.set(event.step, event);
      return;
    case 'usage':
      addUsage(record, event);
      return;
    case 'budget-set':
      record.budgetUsd = event.usd;
      return;
    case 'limited':
      record.limit = event;
      record.agents.delete(event.step);
      return;
    case 'told':
      record.corrections.push(event.text);
      return;
    case 'attached':
      record.attachments.push(event);
      return;
    case 'rewound':
      record.results.length = Math.min(event.keep, record.results.length);
      record.rewinds++;
      record.begun.clear();
      record.briefsAnswered.clear();
      return clearLiveState(record, 'running');
    case 'paused':
      Object.assign(record, { state: event.state, pause: event });
      record.agents.clear();
      if (event.state !== 'waiting') record.limit = undefined;
      if (event.state === 'stopped' || event.state === 'failed') record.gates.clear();
      return;
    case 'done':
      record.outcome = event.outcome;
      return clearLiveState(record, 'done');
  }
}

export function foldEvents(id: string, events: JournalEvent[]): RunRecord {
  const [created, flow] = events;
  if (created?.type !== 'created' || flow?.type !== 'flow-started') {
    throw new KairosError(`The journal of ${id} has lost its first lines.`, 'Start a new run. Its branch is intact.');
  }
  const record: RunRecord = {
    id,
    created,
    flow,
    state: 'running',
    updatedAt: created.at,
    unattended: created.unattended,
    results: [],
    earlierResults: [],
    begun: new Map(),
    agents: new Map(),
    gates: new Map(),
    answers: [],
    briefsAnswered: new Map(),
    rewinds: 0,
    costUsd: 0,
    unpricedTokens: 0,
    unreportedCalls: 0,
    corrections: [],
    attachments: [],
  };
  for (const event of events) applyEvent(record, event);
  return record;
}

/** The newest result of one of these kinds of step, among the first `keep` of the current flow or before. */
export function lastResult<T>(record: RunRecord, kinds: string[], keep = Infinity): T | undefined {
  const matches = ({ kind }: StepRecord) => kinds.includes(kind);
  const found = record.results.findLast((result, index) => index < keep && matches(result));
  return (found ?? record.earlierResults.findLast(matches))?.result as T | undefined;
}

/** The commit that the run's branch was last seen at. */
export function headOf(record: RunRecord, keep?: number): string | undefined {
  return lastResult<{ commit: string }>(record, ['publish', 'snapshot', 'seal'], keep)?.commit;
}

/** What a finished run hands on, if it is a run of one of these flows. */
export function carriedBy<Name extends keyof CarriedByFlow>(
  { flow, outcome }: RunRecord,
  ...names: Name[]
): CarriedByFlow[Name] | undefined {
  return names.some((name) => name === flow.flow) ? (outcome?.carried as CarriedByFlow[Name]) : undefined;
}
