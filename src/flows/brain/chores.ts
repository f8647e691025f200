import type { Run } from '../../engine/flow.ts';
import { listSome, plural } from '../../lib/format.ts';
import { table } from '../../lib/markdown.ts';
import { callAgent } from '../shared/call.ts';
import type { Lane } from '../shared/schedule.ts';
import { addNotes, commitFiles, recordTouched, union } from '../shared/work.ts';
import type { Chore } from './results.ts';
import type { PartReport } from './team.ts';

const BATCH_SIZE = 25;
const ATTEMPTS = 2;
const MOST_REPORTED_BYTES = 40_000;

/** Once it is worked on, an item has either a result or the reason why it is unclear. */
export interface Item {
  text: string;
  result?: string;
  unclear?: string;
}

export async function batchesOf(
  run: Run,
  commit: string,
  { items, files }: Chore,
  known: Item[] = [],
): Promise<Item[][]> {
  const matched = files ? await run.step(run.next('files'), 'files', { commit, globs: [files] }) : [];
  const taken = new Set(known.map(({ text }) => text));
  const all = union(items, matched).flatMap((text) => (taken.has(text) ? [] : { text }));
  return Array.from({ length: Math.ceil(all.length / BATCH_SIZE) }, (_, index) =>
    all.slice(index * BATCH_SIZE, (index + 1) * BATCH_SIZE),
  );
}

const isOpen = ({ result, unclear }: Item) => result === undefined && unclear === undefined;

/** Fills in every item of a batch. Those that a worker drops are asked for again, and then count as unclear. */
export async function workBatch({ run, fork }: Lane, { instructions }: Chore, batch: Item[]): Promise<void> {
  for (let attempt = 0; attempt < ATTEMPTS && batch.some(isOpen); attempt++) {
    const open = batch.filter(isOpen);
    const { result } = await callAgent(run, {
      role: 'brain-worker',
      task: 'items',
      commit: fork.head,
      worktree: fork.worktree,
      brief: [
        { title: 'What to do with each item', text: instructions },
        { title: 'Items', text: open.map(({ text }, index) => `${index + 1}. ${text}`).join('\n') },
      ],
    });
    for (const [index, item] of open.entries()) {
      const isIt = (answer: { item: number }) => answer.item === index + 1;
      item.unclear = result.unclear.find(isIt)?.why;
      if (item.unclear === undefined) item.result = result.results.find(isIt)?.result.trim() || undefined;
    }
  }
  for (const item of batch.filter(isOpen)) item.unclear = 'The worker left it out, twice.';
}

/** Also works through the matching files that parts have created since the batches were made, and gives all items. */
export async function withNewFiles(lane: Lane, chore: Chore, items: Item[]): Promise<Item[]> {
  if (!chore.files || chore.needs.length === 0) return items;
  const batches = await batchesOf(lane.run, lane.fork.head, chore, items);
  for (const batch of batches) await workBatch(lane, chore, batch);
  return [...items, ...batches.flat()];
}

/** Writes down what the workers gave: in the run's folder, and in the project where the chore has an output. */
export async function recordItems({ run, fork }: Lane, { id, output }: Chore, items: Item[]): Promise<PartReport> {
  const unclear = items.filter((item) => item.unclear !== undefined);
  const all = table(
    ['Item', 'Result', 'Unclear'],
    [...unclear, ...items.filter(({ result }) => result)].map((item) => [item.text, item.result, item.unclear]),
  );
  await run.step('artifacts', 'artifacts', { texts: { [`chore-${id}.md`]: `${all}\n` } });
  if (output && items.length > 0) {
    const records = items.map(({ text, ...answer }) => ({ item: text, ...answer }));
    const texts = { [output]: `${JSON.stringify(records, null, 2)}\n` };
    await commitFiles(run, fork, `Record the results of ${id}`, texts, 'output');
    recordTouched(fork, [output]);
  }
  if (unclear.length > 0)
    addNotes(fork, `Unclear to the workers of ${id}: ${listSome(unclear.map(({ text }) => text))}`);
  const shown = all.length > MOST_REPORTED_BYTES ? `${all.slice(0, MOST_REPORTED_BYTES)}\n[The rest is cut]` : all;
  const counts = `${plural(items.length, 'item')}, ${unclear.length} unclear${output ? `; all are in ${output}` : ''}`;
  return { passed: items.length > 0, text: `${counts}\n${shown}` };
}
