import type { Adr } from './adr.ts';
import type { Entry, Format, Item, PlanTask } from './formats.ts';
import type { FILES } from './layout.ts';

export interface RecordedAdr extends Adr {
  /** Undefined where the file is missing. */
  text?: string;
  approval?: Format<'approval'>;
}

/** All of a track's files, as far as they exist and can be read. */
export type Documents = { [Name in keyof typeof FILES]?: Format<Name> } & {
  id: string;
  catalogues: Format<'catalogue'>[];
  /** By path: the track's own, and each that the spec cites. */
  adrs: Record<string, RecordedAdr>;
  unreadable: { file: string; problem: string }[];
};

export type SpecSection = Exclude<keyof Format<'coverage'>, 'schema_version'> | 'goal';

export const SECTION_TITLES: Record<SpecSection, string> = {
  goal: 'Goal',
  in_scope: 'In scope',
  out_of_scope: 'Out of scope',
  constraints: 'Constraint',
  acceptance_criteria: 'Acceptance criterion',
};

export type SpecItem = Item & { section: SpecSection };

export function itemsOf({ spec }: Pick<Documents, 'spec'>): SpecItem[] {
  if (!spec) return [];
  const { goal, scope, constraints, acceptance_criteria } = spec;
  return Object.entries({ goal, ...scope, constraints, acceptance_criteria }).flatMap(([section, items]) =>
    items.map((item) => ({ ...item, section: section as SpecSection })),
  );
}

export const describeItem = ({ id, section, text }: SpecItem): string => `${id} (${SECTION_TITLES[section]}) ${text}`;

export type LayerEntry = Entry & { id: string; layer: string };

export const entryId = (layer: string, name: string): string => `${layer}/${name}`;

export const entriesOf = ({ catalogues }: Documents): LayerEntry[] =>
  catalogues.flatMap(({ layer, entries }) =>
    entries.map((entry) => ({ ...entry, layer, id: entryId(layer, entry.name) })),
  );

export function describeEntry({ action, name, file, signature, docs }: Entry): string {
  return [`${action} ${name} in ${file}`, signature, docs].filter(Boolean).join('\n  ');
}

/** A task, with the ids of the spec items and the entries that the other plan files give it. */
export type Assignment = PlanTask & { covers: string[]; entries: string[] };

export function coverageOf({ coverage }: Documents): [item: string, tasks: string[]][] {
  const { schema_version: _, ...sections } = coverage ?? {};
  return Object.values<Record<string, string[]>>(sections).flatMap(Object.entries);
}

export function tasksOf(documents: Documents): Assignment[] {
  const tasks = (documents.plan?.tasks ?? []).map((task): Assignment => ({ ...task, covers: [], entries: [] }));
  const byId = new Map(tasks.map((task) => [task.id, task]));
  for (const [item, ids] of coverageOf(documents)) for (const id of ids) byId.get(id)?.covers.push(item);
  for (const [id, owned] of Object.entries(documents.contract?.entries ?? {}))
    for (const { layer, entry_key } of owned) byId.get(id)?.entries.push(entryId(layer, entry_key));
  return tasks;
}
