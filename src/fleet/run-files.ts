import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { artifactPath } from '../engine/artifact-files.ts';
import type { EventOf } from '../engine/events.ts';
import { runPaths } from '../engine/layout.ts';
import { remotePaths } from '../engine/remote-run.ts';
import { readText } from '../lib/files.ts';
import type { Repo } from '../lib/repo.ts';
import { writeFile } from '../lib/write-file.ts';
import { updateRefs } from '../workspace/commits.ts';
import { git } from '../workspace/git.ts';
import { safeName } from '../workspace/names.ts';
import type { Files } from './remote.ts';

// In a checkpoint or a upload, a run's two folders have these names.
export const RECORD = 'record/';
export const ARTIFACTS = 'artifacts/';

/** The files of a folder, each under `prefix`. Links, locks and temporary files are left out. */
export function filesUnder(folder: string, prefix: string): Files {
  const entries = existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
  const paths = entries
    .filter((entry) => entry.isFile() && entry.name !== 'lock' && !entry.name.startsWith('.'))
    .map(({ parentPath, name }) => join(parentPath, name));
  return new Map(paths.map((path) => [prefix + relative(folder, path), readFileSync(path)]));
}

/** Where a file of a checkpoint or a upload belongs here, if it is one of the run's. */
export function placeOf(repo: Repo, id: string, path: string): string | undefined {
  if (path.startsWith(RECORD)) return join(runPaths(repo, id).folder, path.slice(RECORD.length));
  return path.startsWith(ARTIFACTS) ? artifactPath(repo, id, path.slice(ARTIFACTS.length)) : undefined;
}

export function writeRunFiles(repo: Repo, id: string, files: Files): void {
  for (const [path, content] of files) {
    const place = placeOf(repo, id, path);
    if (place) writeFile(place, content, { durable: false });
  }
}

/** Where a run's branch stands, as the workspace keeps it. */
interface BranchState {
  tip?: string;
  seen?: string;
  published?: string;
}

export async function readRunRefs(repo: Repo, id: string) {
  const [first = ''] = readFileSync(runPaths(repo, id).journal, 'utf8').split('\n', 1);
  const { branch, base }: EventOf<'created'> = JSON.parse(first);
  const folder = `refs/kairos/${safeName(id)}`;
  const names = { tip: `refs/heads/${branch}`, seen: `${folder}/seen`, published: `${folder}/published` };
  const format = '--format=%(refname)%00%(objectname)%00%(worktreepath)';
  const listed = await git(repo.root, ['for-each-ref', format, folder, names.tip]);
  const rows = listed.split('\n').map((row) => row.split('\0'));
  const [tip, seen, published] = Object.values(names).map((name) => rows.find(([ref]) => ref === name));
  const state: BranchState = { tip: tip?.[1], seen: seen?.[1], published: published?.[1] };
  const isNews = ![state.seen, readText(remotePaths(repo, id).tip)].includes(state.tip);
  return {
    names,
    state,
    /** Every commit that the run's journal may name is reachable from these. */
    commits: [base, ...rows.flatMap(([, commit]) => commit ?? [])],
    isCheckedOut: Boolean(tip?.[2]),
    /** What a person has committed to the branch here, if the fleet does not know of it yet. */
    ownTip: isNews ? state.tip : undefined,
  };
}

/** Puts the branch where another machine has it, unless a person is working on it here. */
export async function setRunRefs(repo: Repo, id: string, to: BranchState): Promise<void> {
  const { names, isCheckedOut, ownTip } = await readRunRefs(repo, id);
  const moved = isCheckedOut || ownTip ? (['published'] as const) : (['tip', 'seen', 'published'] as const);
  const updates = moved.flatMap((name) => (to[name] ? [[names[name], to[name]]] : []));
  if (updates.length > 0) await updateRefs(repo, updates);
  if (moved.length > 1 && to.tip) writeFile(remotePaths(repo, id).tip, to.tip, { durable: false });
}
