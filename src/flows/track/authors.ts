import type { Section } from '../../contracts/brief.ts';
import type { TaskResult } from '../../contracts/results.ts';
import { oneLine } from '../../lib/format.ts';
import { union } from '../shared/work.ts';
import { adrBrief, designBrief, filesBrief, namedFilesBrief, planBrief } from './briefs.ts';
import type { Link } from './rules/chain.ts';
import { describeItem, entriesOf, itemsOf, tasksOf } from './rules/documents.ts';
import { CATALOGUE_SUFFIX, toJson, trackPath } from './rules/layout.ts';
import { oversized, planFile, planOfOneTask, planWithNewItems, singleTaskOf } from './rules/plan.ts';
import { planView, specView, typesView } from './rules/views.ts';
import { openTasks, type Texts, textsOf, type Track } from './track.ts';

const LAST_VERSION = 'Your last version, to revise';

export type DesignTask = 'spec' | 'types' | 'impl-plan';

/** A role whose result becomes one part of the design. */
export interface Author<T extends DesignTask = DesignTask> {
  role: string;
  task: T;
  title: string;
  /** The role that comes after it. */
  next: string;
  links: Link[];
  brief(track: Track): Section[];
  texts(track: Track, result: TaskResult<T>): Texts;
  /** The files as code can write them with no call, where it can. */
  derived?(track: Track): Texts | undefined;
  /** Undefined until there is something to view. */
  view(track: Track): string | undefined;
  /** What a person approves. While these lines stay the same, they are not asked again. */
  lines(track: Track): string[];
  /** What needs a person's yes, even if the lines are the same. */
  requests?(track: Track): string[];
  warnings?(track: Track): string[];
}

const ceilingBrief = ({ settings }: Track): Section => ({
  say: `The ceiling for a task is ${settings.batchLines} lines, code and tests together.`,
});

const spec: Author<'spec'> = {
  role: 'spec-designer',
  task: 'spec',
  title: 'Spec',
  next: 'type-designer',
  links: ['spec', 'carried'],
  brief: (track) => [
    ...adrBrief(track),
    filesBrief(track),
    namedFilesBrief(track),
    { title: LAST_VERSION, text: JSON.stringify(track.documents.spec) ?? '' },
  ],
  texts(track, result) {
    const { research: _, ...written } = result;
    return textsOf(track, { spec: { schema_version: 2, ...written } });
  },
  view: ({ documents, signals }) => documents.spec && specView(documents, signals),
  lines: ({ documents }) => itemsOf(documents).map(describeItem),
};

const types: Author<'types'> = {
  role: 'type-designer',
  task: 'types',
  title: 'Types',
  next: 'impl-planner',
  links: ['types'],
  brief(track) {
    const [items, entries] = designBrief(track);
    return [
      ...adrBrief(track),
      filesBrief(track),
      namedFilesBrief(track),
      items,
      ceilingBrief(track),
      { ...entries, title: LAST_VERSION },
    ];
  },
  texts(track, result) {
    const { layers } = result;
    track.singleTask = singleTaskOf(track.documents, result);
    // A layer that is no longer given is emptied.
    const emptied = track.documents.catalogues.map(({ layer }) => ({ layer, entries: [] }));
    const texts = [...emptied, ...layers].map(({ layer, entries }) => {
      const cited = entries.map((entry) => ({ ...entry, spec_refs: entry.spec_refs.map((anchor) => ({ anchor })) }));
      return [
        trackPath(track.input.id, layer + CATALOGUE_SUFFIX),
        toJson({ schema_version: 2, layer, entries: cited }),
      ];
    });
    return Object.fromEntries(texts);
  },
  view: ({ documents, signals }) => documents.catalogues[0] && typesView(documents, signals),
  lines: ({ documents }) =>
    entriesOf(documents).map(({ id, action, file, signature, docs }) =>
      oneLine([`${action} ${id} in ${file}`, signature, docs].filter(Boolean).join(' — ')),
    ),
};

const plan: Author<'impl-plan'> = {
  role: 'impl-planner',
  task: 'impl-plan',
  title: 'Plan',
  next: 'implementer',
  links: ['plan'],
  brief: (track) => [
    ...designBrief(track),
    filesBrief(track),
    ceilingBrief(track),
    planBrief(track, `${LAST_VERSION}. What is done is in the code, and stays there unless a task removes it`),
  ],
  texts: (track, result) => textsOf(track, { plan: planFile(track.documents, result) }),
  derived(track) {
    const { documents, singleTask, unapproved } = track;
    const before = unapproved.get('spec');
    const reworded = itemsOf(documents).flatMap((item) =>
      before?.includes(describeItem(item)) === false ? item.id : [],
    );
    const followed = planWithNewItems(documents, reworded);
    const single = singleTask && tasksOf(documents).length <= 1 ? planOfOneTask(documents, singleTask) : undefined;
    const planned = single
      ? {
          ...single,
          packages: union(single.packages, followed?.packages),
          test_changes: union(single.test_changes, followed?.test_changes),
        }
      : !unapproved.has('types') && followed;
    return planned ? textsOf(track, { plan: planFile(documents, planned) }) : undefined;
  },
  view: ({ documents }) => documents.plan && planView(documents),
  lines: ({ documents }) =>
    documents.plan
      ? [
          ...tasksOf(documents).map(({ id, scope, description }) => `${id} (${scope}) ${description}`),
          `It may write ${union(...tasksOf(documents).map(({ paths }) => paths)).join(', ')}, and test files`,
        ]
      : [],
  requests(track) {
    const { work, documents } = track;
    const { packages = [], test_changes: tests = [] } = openTasks(track).length > 0 ? (documents.plan ?? {}) : {};
    return [
      ...packages.filter((name) => !work.packages.includes(name)).map((name) => `It adds the package ${name}`),
      ...tests.filter((test) => !work.mayChangeTests.includes(test)).map((test) => `It changes what ${test} expects`),
    ];
  },
  warnings: ({ documents, settings: { batchLines } }) =>
    oversized(documents, batchLines).map((id) => `${id} is over ${batchLines} lines, and gives no reason`),
};

export const AUTHORS = { spec, types, plan };
