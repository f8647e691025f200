import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { artifactPath } from '../../engine/artifact-files.ts';
import { runPaths } from '../../engine/layout.ts';
import { isRemoteRun } from '../../engine/remote-run.ts';
import { coalesced } from '../../fleet/coalesced.ts';
import {
  commitFiles,
  fetchRefs,
  type Files,
  filesIn,
  FLEET_REFS,
  pushRef,
  PushRejected,
  type Remote,
} from '../../fleet/remote.ts';
import { ARTIFACTS, filesUnder, placeOf, readRunRefs, RECORD } from '../../fleet/run-files.ts';
import { KairosError } from '../../lib/errors.ts';
import { readText } from '../../lib/files.ts';
import { recordDirectory } from '../../lib/paths.ts';
import { writeFile } from '../../lib/write-file.ts';
import { updateRefs } from '../../workspace/commits.ts';
import { git } from '../../workspace/git.ts';
import { runRefs } from '../../workspace/names.ts';
import { passPrePushHook } from '../../workspace/push.ts';
import { watchFolder } from './state.ts';

// A CI job starts with nothing, so the state and the runs are kept in one commit on a private remote. Its parents are
// the one before it and the runs' own commits. It is never forced, so of two jobs at once only one can go on.

const FOLDER = `${FLEET_REFS}/watch/`;
const REF = `${FOLDER}state`;
const WATCH = 'watch/';
const REFS_FILE = 'refs.json';

export function openSavedState(remote: Remote, runs: () => string[]) {
  const { repo } = remote;
  const notePath = join(recordDirectory(repo), 'watch-commit');
  let last = readText(notePath);

  function placeFor(path: string): string | undefined {
    if (path.startsWith(WATCH)) return join(watchFolder(repo), path.slice(WATCH.length));
    const [, id, rest] = /^runs\/([^/]+)\/(.*)/s.exec(path) ?? [];
    return id && rest ? placeOf(repo, id, rest) : undefined;
  }

  async function restore(): Promise<void> {
    const [[, commit] = []] = await fetchRefs(remote, `${FOLDER}*`);
    if (!commit || commit === last) return;
    const { files, gone } = await filesIn(repo, commit, last);
    for (const [path, content] of files) {
      const place = placeFor(path);
      if (place) writeFile(place, content, { durable: false });
      else if (path.endsWith(REFS_FILE)) await updateRefs(repo, JSON.parse(content.toString()));
    }
    // A run that is no longer watched leaves the remote's state, and stays in a clone that has it.
    const isKept = (path: string) =>
      !path.startsWith(WATCH) && gone.includes(path.replace(/^(runs\/[^/]+\/).*/s, `$1${REFS_FILE}`));
    for (const place of gone.flatMap((path) => (isKept(path) ? [] : (placeFor(path) ?? []))))
      rmSync(place, { force: true });
    writeFile(notePath, (last = commit));
  }

  async function addRun(files: Files, id: string): Promise<string[]> {
    // The files are read before the refs, so that every commit that the journal names is saved.
    const record = filesUnder(runPaths(repo, id).folder, RECORD);
    const artifacts = filesUnder(artifactPath(repo, id, ''), ARTIFACTS);
    const { names, commits } = await readRunRefs(repo, id);
    const folder = `runs/${id}/`;
    const listed = await git(repo.root, ['for-each-ref', '--format=%(refname) %(objectname)', runRefs(id), names.tip]);
    const refs = listed
      .split('\n')
      .filter(Boolean)
      .map((line) => line.split(' '));
    await passPrePushHook(repo, remote.remote, names.tip, commits);
    for (const [path, content] of [...record, ...artifacts]) files.set(folder + path, content);
    files.set(folder + REFS_FILE, Buffer.from(JSON.stringify(refs)));
    return [...commits, ...refs.flatMap(([, commit]) => commit ?? [])];
  }

  async function save(): Promise<void> {
    const files = filesUnder(watchFolder(repo), WATCH);
    const parents = last ? [last] : [];
    for (const id of runs()) if (!isRemoteRun(repo, id)) parents.push(...(await addRun(files, id)));
    // A push that failed may have arrived all the same, so the next one builds on it.
    last = await commitFiles(repo, files, parents);
    await pushRef(remote, REF, last).catch((error) => {
      if (!(error instanceof PushRejected)) throw error;
      throw new StateTaken('Another kairos watch has saved its state meanwhile, so this one stops.');
    });
    writeFile(notePath, last, { durable: false });
  }

  return { restore, save: coalesced(save) };
}

export class StateTaken extends KairosError {}
