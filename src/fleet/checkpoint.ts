import { existsSync, mkdirSync, rmSync } from 'node:fs';
import pLimit from 'p-limit';
import { artifactPath, keepVersion, readArtifact } from '../engine/artifact-files.ts';
import { runPaths } from '../engine/layout.ts';
import { isRemoteRun, remotePaths } from '../engine/remote-run.ts';
import { KairosError } from '../lib/errors.ts';
import { readText } from '../lib/files.ts';
import type { Repo } from '../lib/repo.ts';
import { writeFile } from '../lib/write-file.ts';
import { isAncestor } from '../workspace/commits.ts';
import { tryLock, withLock } from '../workspace/lock.ts';
import { passPrePushHook } from '../workspace/push.ts';
import { commitFiles, fetchRefs, type Files, filesIn, FLEET_REFS, pushRef, type Remote } from './remote.ts';
import { ARTIFACTS, filesUnder, placeOf, readRunRefs, RECORD, setRunRefs, writeRunFiles } from './run-files.ts';
import { noteAnswers, UPLOAD_REFS } from './upload.ts';

// A checkpoint is a commit of a run's record and artifacts. Its parents are the previous checkpoint and the run's own
// commits. Pushes are never forced, so the remote refuses those of a worker that has been replaced.

const RUN_REFS = `${FLEET_REFS}/runs/`;
const BRANCH_FILE = 'branch.json';
const RESTORES_AT_A_TIME = 8;

export const checkpointOf = (repo: Repo, id: string): string | undefined => readText(remotePaths(repo, id).checkpoint);

/** Returns a function that pushes the run's current state. Calls must not overlap. */
export function checkpointer(remote: Remote, id: string): () => Promise<void> {
  const { repo } = remote;
  // A push that failed may have arrived all the same, so the next one builds on it.
  let last = checkpointOf(repo, id);
  return async () => {
    const record = filesUnder(runPaths(repo, id).folder, RECORD);
    const files = new Map([...record, ...filesUnder(artifactPath(repo, id, ''), ARTIFACTS)]);
    for (const path of files.keys()) if (path.startsWith(`${RECORD}fleet/`)) files.delete(path);
    const { names, state, commits } = await readRunRefs(repo, id);
    await passPrePushHook(repo, remote.remote, names.tip, commits);
    files.set(BRANCH_FILE, Buffer.from(JSON.stringify(state)));
    last = await commitFiles(repo, files, [...(last ? [last] : []), ...commits]);
    await pushRef(remote, RUN_REFS + id, last);
    writeFile(remotePaths(repo, id).checkpoint, last, { durable: false });
  };
}

/** An artifact that a person has edited here is kept beside the one that replaces it. */
function keepEdits(repo: Repo, id: string, files: Files): void {
  for (const [path, content] of files) {
    const name = path.slice(ARTIFACTS.length);
    if (!path.startsWith(ARTIFACTS) || !existsSync(`${runPaths(repo, id).originals}/${name}`)) continue;
    const { text, edited } = readArtifact(repo, id, name);
    if (edited && text !== content.toString()) keepVersion(artifactPath(repo, id, name), text);
  }
}

/** The caller must hold the run's lock. */
async function restore(repo: Repo, id: string, commit: string): Promise<void> {
  const since = checkpointOf(repo, id);
  if (since === commit) return;
  const { files, gone } = await filesIn(repo, commit, since);
  mkdirSync(remotePaths(repo, id).folder, { recursive: true });
  keepEdits(repo, id, files);
  writeRunFiles(repo, id, files);
  for (const place of gone.flatMap((path) => placeOf(repo, id, path) ?? [])) rmSync(place, { force: true });
  const branch = files.get(BRANCH_FILE);
  if (branch) await setRunRefs(repo, id, JSON.parse(branch.toString()));
  writeFile(remotePaths(repo, id).checkpoint, commit, { durable: false });
}

const isNameTaken = (repo: Repo, id: string) => existsSync(runPaths(repo, id).journal) && !isRemoteRun(repo, id);

/** Fetches one run's last checkpoint. Work that this clone has done since that checkpoint is kept. */
export async function pullRun(remote: Remote, id: string): Promise<void> {
  const { repo } = remote;
  if (isNameTaken(repo, id)) throw new KairosError(`This clone has a run of its own named ${id}.`);
  await withLock(runPaths(repo, id).lock, async () => {
    for (const [, commit] of await fetchRefs(remote, RUN_REFS + id)) await restore(repo, id, commit);
  });
}

/** Fetches every run, so that all commands can read it as they read a local one. */
export async function pullRuns(remote: Remote): Promise<void> {
  const { repo } = remote;
  const refs = await fetchRefs(remote, `${RUN_REFS}*`, `${UPLOAD_REFS}*`);
  const under = (folder: string) =>
    refs.flatMap(([ref, commit]) => (ref.startsWith(folder) ? { name: ref.slice(folder.length), commit } : []));
  await pLimit(RESTORES_AT_A_TIME).map(under(RUN_REFS), async ({ name: id, commit }) => {
    if (id.includes('/') || checkpointOf(repo, id) === commit || isNameTaken(repo, id)) return;
    // A worker in this very clone may hold the run, or have pushed it again since the fetch.
    const release = tryLock(runPaths(repo, id).lock);
    if (!release) return;
    try {
      const here = checkpointOf(repo, id);
      if (!here || (await isAncestor(repo, here, commit))) await restore(repo, id, commit);
    } finally {
      release();
    }
  });
  for (const [id = '', message = ''] of under(UPLOAD_REFS).map(({ name }) => name.split('/')))
    noteAnswers(repo, id, message);
}
