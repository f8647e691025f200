import type { Output } from '../text/output.ts';
import { exitCodeOf } from '../text/run.ts';
import { bold, columns, dim, plain } from '../../lib/style.ts';
import { EXIT } from '../../lib/errors.ts';
import { formatDollars, oneLine } from '../../lib/format.ts';
import type { Batch, Entry } from './batch.ts';

/** In the order in which they matter to someone who watches. */
const STATES = ['running', 'failed', 'waiting', 'interrupted', 'stopped', 'queued', 'done'] as const;

const stateOf = ({ run, error }: Entry) => (error ? 'failed' : (run?.state ?? 'queued'));

function detailOf({ run, error }: Entry): string {
  if (error || !run) return error ?? '';
  const busy = [...run.gates.map(({ id }) => `${id} gate`), ...run.agents.map(({ role }) => role)].join(', ');
  const limit = run.limit && `limited until ${new Date(run.limit.until).toLocaleTimeString()}: ${run.limit.reason}`;
  if (run.state === 'running' && run.worker !== undefined)
    return run.worker ? `${busy || limit || 'working'} on ${run.worker}` : 'waits for a worker';
  return busy || (run.error ?? run.doing ?? limit ?? run.outcome?.result ?? '');
}

export function rowOf(entry: Entry, width = Infinity): string[] {
  const { run, request } = entry;
  const name = run?.id ?? oneLine(plain(request), 50);
  return [name, stateOf(entry), run ? formatDollars(run.costUsd) : '', oneLine(plain(detailOf(entry)), width)];
}

const table = (rows: string[][]) => columns([['RUN', 'STATE', 'COST', 'NOW'].map(bold), ...rows]);
const costOf = ({ entries }: Batch) =>
  Number(entries.reduce((sum, { run }) => sum + (run?.costUsd ?? 0), 0).toFixed(6));

function totals(batch: Batch): string {
  const counts = STATES.flatMap((state) => {
    const count = batch.entries.filter((entry) => stateOf(entry) === state).length;
    return count > 0 ? `${count} ${state}` : [];
  });
  const cap = batch.capUsd === undefined ? '' : ` of ${formatDollars(batch.capUsd)}`;
  return `${counts.join(', ')}; ${formatDollars(costOf(batch))}${cap}`;
}

export function liveTable(batch: Batch, note: string, { rows, columns: width }: { rows: number; columns: number }) {
  const shown = batch.entries
    .toSorted((a, b) => STATES.indexOf(stateOf(a)) - STATES.indexOf(stateOf(b)))
    .slice(0, Math.max(1, (rows || 24) - 4));
  const widest = Math.max(...shown.map((entry) => rowOf(entry)[0]?.length ?? 0));
  const room = Math.max(10, (width || 80) - widest - 26);
  return `${table(shown.map((entry) => rowOf(entry, room)))}\n${dim(`${totals(batch)}. ${note}`)}`;
}

function advice(batch: Batch): string[] {
  const { entries, capUsd = Infinity } = batch;
  const runs = entries.flatMap(({ run }) => run ?? []);
  const states = new Set(entries.map(stateOf));
  const branches = runs.filter(({ state, branch }) => state === 'done' && branch).map(({ id }) => id);
  const unfinished = runs.some(({ state }) => state !== 'done') || states.has('queued');
  return [
    states.has('waiting') && 'See a gate: kairos status <run>, or all of them: kairos ui',
    unfinished && batch.spentUsd() >= capUsd
      ? 'The budget is spent. To go on, give the same command a higher --budget.'
      : (['failed', 'interrupted', 'queued'] as const).some((state) => states.has(state)) &&
        'To go on, give the same command again.',
    branches.length > 0 && `Take the results: kairos merge ${branches.join(' ')}`,
  ].filter((line) => line !== false);
}

function exitCodeOfEntry({ run, error }: Entry): number {
  if (error || run?.state === 'failed') return EXIT.failed;
  return run ? exitCodeOf(run) : EXIT.waiting;
}

export function batchOutput(batch: Batch): Output {
  const { entries, capUsd } = batch;
  const codes = entries.map(exitCodeOfEntry);
  return {
    json: {
      runs: entries.flatMap(({ request, run }) => (run ? { request, ...run } : [])),
      queued: entries.flatMap((entry) => (stateOf(entry) === 'queued' ? entry.request : [])),
      errors: entries.flatMap(({ request, error }) => (error ? { request, error } : [])),
      costUsd: costOf(batch),
      budgetUsd: capUsd,
    },
    text: [table(entries.map((entry) => rowOf(entry, 200))), '', totals(batch), ...advice(batch).map(dim)].join('\n'),
    exitCode: codes.includes(EXIT.failed) ? EXIT.failed : Math.max(...codes),
  };
}
