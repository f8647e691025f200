import { label } from '../../app/document/tone.ts';
import type { Report } from '../../artifacts/report.ts';
import { phaseOf } from '../../engine/flow.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { definitionOf } from '../../flows/index.ts';
import { roleName } from '../../lib/role-names.ts';
import type { Span } from './timeline.ts';

export interface Phase {
  name: string;
  state: 'done' | 'working' | 'waiting' | 'halted' | 'ahead';
  roles: { role: string; calls: number; isWorking: boolean }[];
}

const TITLES: Record<string, string> = { architecture: 'Design', implementation: 'Build', final: 'Final proof' };
const titleOf = (phase: string) => TITLES[phase] ?? label(phase.replace(/-gate$/, ''));

function rolesIn(spans: Span[]): Phase['roles'] {
  const agents = spans.filter(({ kind }) => kind === 'agent');
  return [...new Set(agents.map(({ name }) => name))].map((role) => {
    const calls = agents.filter(({ name }) => name === role);
    return { role, calls: calls.length, isWorking: calls.some(({ state }) => state === 'open') };
  });
}

/** A run's flow as it has gone so far, then what its pipeline still holds. */
export function phasesOf(run: RunSummary, spans: Span[], report: Report | undefined): Phase[] {
  const seen = new Map<string, Span[]>();
  for (const span of spans) {
    const phase = phaseOf(span.step);
    // The baseline runs beside the first phases, and the engine's own gates belong to none.
    const isAside =
      (phase === 'baseline' && span.kind === 'check') || (phase === 'budget-gate' && span.state !== 'open');
    if (!isAside) seen.set(phase, [...(seen.get(phase) ?? []), span]);
  }
  const latest = [...seen.values()].flat().reduce<Span | undefined>((a, b) => (a && a.end > b.end ? a : b), undefined);

  function stateOf(own: Span[]): Phase['state'] {
    const open = own.filter(({ state }) => state === 'open');
    if (open.length > 0) return open.some(({ kind }) => kind === 'gate') ? 'waiting' : 'working';
    if (run.state === 'done' || !latest || !own.includes(latest)) return 'done';
    return run.state === 'running' ? 'working' : 'halted';
  }

  const past = [...seen].map(([phase, own]) => ({ name: titleOf(phase), state: stateOf(own), roles: rolesIn(own) }));
  if (run.state === 'done') return [...past, { name: 'Result', state: 'done', roles: [] }];
  const planned = ((report?.settings?.active_agents ?? []) as string[]).map(roleName);
  const phases = planned.length > 0 ? (definitionOf(run.flow).phases ?? []) : [];
  const reached = phases.findLastIndex(({ name }) => seen.has(name));
  const ahead = phases.slice(reached + 1).flatMap(({ name: phase, roles: own }): Phase | Phase[] => {
    const roles = planned.filter((role) => own.includes(role)).map((role) => ({ role, calls: 0, isWorking: false }));
    return roles.length > 0 ? { name: titleOf(phase), state: 'ahead', roles } : [];
  });
  return [...past, ...ahead, { name: 'Result', state: 'ahead', roles: [] }];
}
