import { foreignFolderNames, readForeignFolder } from '../artifacts/foreign.ts';
import { runPaths } from '../engine/layout.ts';
import type { RunSummary } from '../engine/summary.ts';
import { readText } from '../lib/files.ts';
import { briefCost, oneLine } from '../lib/format.ts';
import type { Repo } from '../lib/repo.ts';
import { bold, columns, dim, plain } from '../lib/style.ts';
import { matchName, openSyncedStore } from './store.ts';
import type { Output } from './text/output.ts';
import { describeRun } from './text/run.ts';

const MOST_FINISHED_SHOWN = 20;

function now({ gates, agents, doing, limit, error, outcome, goal }: RunSummary): string {
  const parts = [...gates.map(({ id }) => `${id} gate`), ...agents.map(({ role, model }) => `${role} on ${model}`)];
  return oneLine(
    plain(
      [parts.join(', ') || (doing ?? limit?.reason ?? error ?? outcome?.result), goal && `goal: ${goal}`]
        .filter(Boolean)
        .join('; '),
    ),
    120,
  );
}

/** On a terminal, rows are cut at its width, since wrapped ones can't be read. */
function fitted(table: string): string {
  const width = process.stdout.columns || Infinity;
  return table.replace(/^.*$/gm, (row) => (row.length > width ? `${row.slice(0, width - 1)}…` : row));
}

function listText(repo: Repo, runs: RunSummary[], folders: string[]): string {
  const nowOf = (run: RunSummary) =>
    run.state === 'done' && run.head && readText(runPaths(repo, run.id).merged) === run.head
      ? `${now(run)}, merged`
      : now(run);
  const finished = runs.filter(({ state }) => state === 'done');
  const shown = [...runs.filter(({ state }) => state !== 'done'), ...finished.slice(0, MOST_FINISHED_SHOWN)];
  const rows = [
    ...shown.map((run) => [run.id, run.state, briefCost(run), nowOf(run), oneLine(plain(run.title), 40)]),
    ...folders.map((name) => [plain(name), 'read-only', '', 'artifacts written elsewhere']),
  ];
  if (rows.length === 0) return 'No runs yet. Start one: kairos run "<request>"';
  const more =
    runs.length > shown.length
      ? `\n${dim(`and ${runs.length - shown.length} older finished runs; --json lists all`)}`
      : '';
  return fitted(columns([['RUN', 'STATE', 'COST', 'NOW', 'TITLE'], ...rows])).replace(/^.*/, bold) + more;
}

function foreignStatus(repo: Repo, id: string): Output {
  const folder = readForeignFolder(repo, id);
  const files = columns(folder.artifacts.map(({ name, status = '' }) => [`  ${plain(name)}`, status]));
  return {
    json: folder,
    text: `${bold(plain(id))}: ${folder.status ?? 'no status'}. It has no journal here, so it is only read.\n${files}`,
  };
}

export async function status(repo: Repo, name?: string, whole = false): Promise<Output> {
  const store = openSyncedStore(repo);
  await store.refresh();
  const ids = store.ids();
  const folders = foreignFolderNames(repo, ids);
  if (name === undefined) {
    const runs = await store.list();
    return { json: { runs, folders }, text: listText(repo, runs, folders) };
  }
  const id = await matchName(name, [...ids, ...folders]);
  if (folders.includes(id)) return foreignStatus(repo, id);
  const run = await store.summary(id);
  const merged =
    run.branch !== null && run.state === 'done' && (await (await import('./merged.ts')).isMerged(repo, run));
  return {
    json: { ...run, runs: [run] },
    text: describeRun(run, { whole, merged }) + (run.worktree ? dim(`\nWorktree: ${run.worktree}`) : ''),
  };
}
