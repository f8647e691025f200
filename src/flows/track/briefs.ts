import type { Section } from '../../contracts/brief.ts';
import { splitFrontmatter } from '../../lib/markdown.ts';
import {
  type Assignment,
  describeEntry,
  describeItem,
  entriesOf,
  itemsOf,
  type LayerEntry,
  type SpecItem,
  tasksOf,
} from './rules/documents.ts';
import type { Track } from './track.ts';

type Data = { title: string; text: string };

/** A request that was read from the repo may be someone else's, so it is marked as data. */
export const requestBrief = ({ input: { opening }, documents: { about } }: Track): Section =>
  opening ? { person: opening.request } : { title: 'The request', text: about?.request ?? '' };

export const filesBrief = ({ work }: Track): Section => ({ title: "The project's files", filesAt: work.head });

export const adrBrief = ({ documents }: Track): Section[] =>
  Object.entries(documents.adrs).map(([file, { text = '', decisions }]) => ({
    title: `${file}, with the decisions ${decisions.map(({ id }) => id).join(', ')}`,
    text: splitFrontmatter(text).body,
  }));

/** The files that the decision records name, which whoever designs from them would read first. */
export const namedFilesBrief = ({ documents }: Track): Section => ({
  files: Object.values(documents.adrs).flatMap(({ text = '' }) => text.match(/(?:[\w-]+\/)*[\w-]+(?:\.\w+)+/g) ?? []),
});

const markedItem = (item: SpecItem) => `${describeItem(item)}${item.holds_today ? ' (holds today)' : ''}`;

/** The spec and the entries; with `tasks`, only their part, and the items that bind every task. */
export function designBrief({ documents }: Track, tasks?: Assignment[]): [spec: Data, entries: Data] {
  const given = tasks && new Set(tasks.flatMap(({ covers, entries }) => [...covers, ...entries]));
  const entries = entriesOf(documents).filter(({ id, action }) => !given || given.has(id) || action === 'reference');
  const items = itemsOf(documents).filter(
    ({ id, section }) => !given || given.has(id) || (section !== 'in_scope' && section !== 'acceptance_criteria'),
  );
  const cites = ({ spec_refs }: LayerEntry) => spec_refs.map(({ anchor }) => anchor).join(', ');
  const lines = entries.map((entry) => `${entry.id}, for ${cites(entry)}: ${describeEntry(entry)}`);
  return [
    { title: 'Spec', text: items.map(markedItem).join('\n') },
    { title: 'Entries', text: lines.join('\n') },
  ];
}

/** The items that entries are designed from. A criterion is an example of one of these, unless an entry cites it. */
export function itemsForTypes({ documents }: Track): Data {
  const cited = new Set(entriesOf(documents).flatMap(({ spec_refs }) => spec_refs.map(({ anchor }) => anchor)));
  const items = itemsOf(documents).filter(({ id, section }) => cited.has(id) || section !== 'acceptance_criteria');
  return { title: 'Spec', text: items.map(describeItem).join('\n') };
}

/** For whoever writes or reviews the code of these tasks: their part of the design, and the decisions that it cites. */
export function taskBrief(track: Track, tasks: Assignment[]): Section[] {
  const covered = new Set(tasks.flatMap(({ covers }) => covers));
  const items = itemsOf(track.documents).filter(({ id, section }) => covered.has(id) || section === 'constraints');
  const cited = new Set(items.flatMap(({ adr_refs }) => adr_refs.map(({ file, anchor }) => `${file}#${anchor}`)));
  const decisions = Object.entries(track.documents.adrs).flatMap(([file, adr]) =>
    adr.decisions.flatMap(({ id, text }) => (cited.has(`${file}#${id}`) ? text : [])),
  );
  return [{ title: 'The decisions that these items cite', text: decisions.join('\n\n') }, ...designBrief(track, tasks)];
}

export function planBrief({ documents }: Track, title = 'Plan'): Section {
  const tasks = tasksOf(documents).map((task) => ({ ...task, built_from: undefined }));
  const { packages, test_changes } = documents.plan ?? {};
  return { title, text: tasks.length > 0 ? JSON.stringify({ tasks, packages, test_changes }) : '' };
}

export const researchBrief = ({ research }: Track): Section => ({
  title: "The researcher's answers",
  text: research.join('\n\n'),
});
