import { describeCriterion } from '../../artifacts/artifact.ts';
import type { Section } from '../../contracts/brief.ts';
import type { Criterion } from '../../engine/evidence.ts';
import type { Work } from './work.ts';

/** A change to the criteria, as an agent gives it. */
export type Amendment = Omit<Criterion, 'tests'> & { remove?: boolean; tests?: string[] };

/** What the person has said since the request, and what came of it. Only flows whose criteria follow the person keep one. */
export interface Exchange {
  /** `heard` once a role that can amend the criteria has had it. `told` marks those from `kairos tell`. */
  instructions: { text: string; heard?: boolean; told?: boolean }[];
  /** The agents' replies since the person last answered a gate. */
  replies: string[];
  /** Amendments that nobody asked for. They count once a person approves them. */
  proposals: Amendment[];
  /** The ids of decisions that the person's words go against, until the ledger has taken them in. */
  overturned?: string[];
}

export const newExchange = (): Exchange => ({ instructions: [], replies: [], proposals: [] });

export function instruct({ exchange }: Work, ...texts: (string | undefined)[]): void {
  for (const text of texts) if (text) exchange?.instructions.push({ text });
}

/** Takes in what is new among all that was said with `kairos tell`. */
export function takeTold({ exchange }: Work, all: string[] = []): void {
  const known = exchange?.instructions.filter(({ told }) => told).length;
  exchange?.instructions.push(...all.slice(known).map((text) => ({ text, told: true })));
}

export const unheard = ({ exchange }: Work): string[] =>
  exchange?.instructions.flatMap(({ text, heard }) => (heard ? [] : text)) ?? [];

export function markHeard({ exchange }: { exchange?: Exchange }): void {
  for (const instruction of exchange?.instructions ?? []) instruction.heard = true;
}

export function recordResponse(
  exchange: Exchange,
  { replies, proposals, overturned }: Omit<Exchange, 'instructions'>,
): void {
  exchange.replies.push(...replies);
  exchange.proposals.push(...proposals);
  if (overturned) (exchange.overturned ??= []).push(...overturned);
}

/** Call once a person has seen the replies and the proposals. */
export function clearResponses({ exchange }: Work): void {
  if (exchange) Object.assign(exchange, { replies: [], proposals: [] });
}

/** The engine itself adds what was said with `kairos tell` to every brief. */
export function instructionsBrief({ exchange }: Work): Section[] {
  const said = exchange?.instructions.filter(({ told }) => !told).map(({ text }) => ({ person: text })) ?? [];
  const lead = { say: 'What the person has said since their request wins over any document.', isSaidOnce: true };
  return said.length > 0 ? [lead, ...said] : [];
}

export const normalId = (id: string) => id.trim().toUpperCase();

/** A reworded criterion loses its tests until a writer names them again, since they showed the old wording. */
export function amended(criteria: Criterion[], amendments: Amendment[]): Criterion[] {
  const byId = new Map(criteria.map((criterion) => [criterion.id, criterion]));
  for (const { id: given, text, kind, remove, tests } of amendments) {
    const highest = Math.max(0, ...[...byId.keys()].map((id) => Number(id.slice('AC-'.length))));
    const id = /^AC-\d+$/.test(normalId(given)) ? normalId(given) : `AC-${highest + 1}`;
    if (remove) byId.delete(id);
    else
      byId.set(id, {
        id,
        text,
        kind,
        tests: tests ?? (byId.get(id)?.text === text ? byId.get(id)?.tests : undefined) ?? [],
      });
  }
  return [...byId.values()];
}

/** How the criteria differ, in lines for a gate. */
export function describeAmendments(before: Criterion[], after: Criterion[]): string[] {
  return [
    ...after.flatMap((criterion) => {
      const old = before.find(({ id }) => id === criterion.id);
      if (old?.text === criterion.text && old.kind === criterion.kind) return [];
      return old
        ? `Amended ${describeCriterion(criterion)} (was: ${old.text})`
        : `Added ${describeCriterion(criterion)}`;
    }),
    ...before.flatMap((old) => (after.some(({ id }) => id === old.id) ? [] : `Removed ${describeCriterion(old)}`)),
  ];
}
