import type { Adr } from './adr.ts';
import type { Entry, Format, Item, PlanTask } from './formats.ts';
import type { FILES, OLD_PLAN_FILES } from './layout.ts';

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

export type Assignment = PlanTask;

export const tasksOf = ({ plan }: Documents): Assignment[] => plan?.tasks ?? [];

export type OldPlanFiles = { [Name in keyof typeof OLD_PLAN_FILES]?: Format<Name> };

/** Joins a plan of version 2, which was spread over four files, into one of version 3. */
export function withJoinedPlan({ coverage, contract, batches, ...documents }: Documents & OldPlanFiles): Documents {
  if (documents.plan?.schema_version !== 2) return documents;
  const { schema_version: _, ...sections } = coverage ?? {};
  const covered = Object.values<Record<string, string[]>>(sections).flatMap((section) => Object.entries(section));
  const tasks = documents.plan.tasks.map((task) => {
    const estimate = batches?.task_estimates.find(({ task_id }) => task_id === task.id);
    const { production_lines = 0, test_lines = 0 } = estimate?.scope_estimates[0] ?? {};
    return {
      ...task,
      covers: covered.flatMap(([item, ids]) => (ids.includes(task.id) ? item : [])),
      entries: (contract?.entries[task.id] ?? []).map(({ layer, entry_key }) => entryId(layer, entry_key)),
      production_lines,
      test_lines,
      oversize_justification: estimate?.oversize_justification,
    };
  });
  return { ...documents, plan: { ...documents.plan, schema_version: 3, tasks } };
}
