import type { EventOf, JournalEvent } from '../engine/events.ts';
import { addUsage, type Spend, spendOf } from '../engine/spend.ts';
import { formatCost, formatDuration } from '../lib/format.ts';
import { table } from '../lib/markdown.ts';

export interface UsageTotal extends Spend {
  calls: number;
  turns: number;
  peakContext: number;
  input: number;
  output: number;
  cacheWrite: number;
  cacheRead: number;
  ms: number;
}

export interface CallUsage extends UsageTotal {
  step: string;
  role: string;
  model: string;
  startedAt: string;
  finished: boolean;
}

const NOTHING: UsageTotal = {
  calls: 0,
  turns: 0,
  peakContext: 0,
  input: 0,
  output: 0,
  cacheWrite: 0,
  cacheRead: 0,
  costUsd: 0,
  unpricedTokens: 0,
  unreportedCalls: 0,
  ms: 0,
};

export function addTo(total: UsageTotal, part: UsageTotal): UsageTotal {
  total.calls += part.calls;
  total.turns += part.turns;
  total.peakContext = Math.max(total.peakContext, part.peakContext);
  total.input += part.input;
  total.output += part.output;
  total.cacheWrite += part.cacheWrite;
  total.cacheRead += part.cacheRead;
  total.costUsd += part.costUsd;
  total.unpricedTokens += part.unpricedTokens;
  total.unreportedCalls += part.unreportedCalls;
  total.ms += part.ms;
  return total;
}

export const sumUsage = (parts: UsageTotal[]): UsageTotal => parts.reduce(addTo, { ...NOTHING });

function addReply(call: CallUsage, reply: EventOf<'usage'>): void {
  const { input, output, cacheWrite, cacheRead } = reply;
  const context = input + cacheWrite + cacheRead;
  // An entry with no context only corrects the figures of the replies before it.
  if (context > 0) call.turns++;
  addUsage(call, reply);
  call.model = reply.model;
  call.peakContext = Math.max(call.peakContext, context);
  call.input += input;
  call.output += output;
  call.cacheWrite += cacheWrite;
  call.cacheRead += cacheRead;
}

/** A call with no reply has only the name that it was routed by, such as `opus`, which is no model. */
export const gotReply = (call: CallUsage): boolean => spendOf(call) + call.turns > 0;

/** The step and role under which the requests of an editor's relay are recorded. */
export const RELAY = 'relay';

/** Every agent call of a run, interrupted ones too, since they were paid for. */
export function callsIn(events: readonly JournalEvent[]): CallUsage[] {
  const calls: CallUsage[] = [];
  const latest = new Map<string, CallUsage>();
  const lastHeard = new Map<CallUsage, string>();
  for (const event of events) {
    // An editor's relay and the agent that answers a question run beside the flow, so only their usage is journalled.
    const isBeside = event.type === 'usage' && !latest.has(event.step);
    if (event.type === 'agent-started' || isBeside) {
      const { step, role, model, at } = event;
      const call = { ...NOTHING, calls: 1, step, role, model, startedAt: at, finished: isBeside };
      calls.push(call);
      latest.set(step, call);
    }
    const call = (event.type === 'usage' || event.type === 'step-done') && latest.get(event.step);
    if (!call) continue;
    if (event.type === 'usage') addReply(call, event);
    else call.finished = true;
    if (event.step !== RELAY) lastHeard.set(call, event.at);
  }
  for (const [call, at] of lastHeard) call.ms = Date.parse(at) - Date.parse(call.startedAt);
  return calls;
}

export const USAGE_COLUMNS = ['Turns', 'Peak ctx', 'Input', 'Output', 'Cache write', 'Cache read', 'Time', 'Cost'];

export function usageCells(usage: UsageTotal): string[] {
  const counts = [usage.turns, usage.peakContext, usage.input, usage.output, usage.cacheWrite, usage.cacheRead];
  return [...counts.map(String), formatDuration(usage.ms), formatCost(usage)];
}

export function usageFile(calls: CallUsage[]): string {
  const rows = calls.map((call, index) => [
    index + 1,
    call.role,
    call.model,
    call.finished ? 'ok' : 'unfinished',
    ...usageCells(call),
  ]);
  const total = ['', '**Total**', '', '', ...usageCells(sumUsage(calls))];
  const content = table(['#', 'Agent', 'Model', 'Check', ...USAGE_COLUMNS], [...rows, total]);
  return `# Usage\n\n${content}\n\nCosts are the host's estimates. The engine uses no tokens.\n`;
}
