import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readArtifact } from '../engine/artifact-files.ts';
import type { Reopening } from '../engine/attempt.ts';
import type { OpenGate } from '../engine/gate.ts';
import { openInbox } from '../engine/inbox.ts';
import { runPaths } from '../engine/layout.ts';
import { isRemoteRun, remotePaths } from '../engine/remote-run.ts';
import type { Repo } from '../lib/repo.ts';
import { writeFile } from '../lib/write-file.ts';
import { updateRefs } from '../workspace/commits.ts';
import { git } from '../workspace/git.ts';
import { passPrePushHook } from '../workspace/push.ts';
import { commitFiles, fetchRefs, type Files, filesIn, FLEET_REFS, pushRef, type Remote } from './remote.ts';
import { ARTIFACTS, filesUnder, placeOf, readRunRefs, RECORD, writeRunFiles } from './run-files.ts';

// An upload is a commit that takes a person's input to a worker: inbox files, attachments, edited artifacts, commits.

interface Manifest {
  reopening?: Reopening;
  /** What the person has committed to the run's branch. */
  tip?: string;
}

const INBOX = `${RECORD}inbox/`;
const MANIFEST_FILE = 'order.json';
export const UPLOAD_REFS = `${FLEET_REFS}/parcels/`;
const refOf = (id: string, message: string) => `${UPLOAD_REFS}${id}/${message}`;

/** The id includes the keys of the gates that are answered, so the names of the uploads' refs show which are closed. */
export const newMessageId = (gates: OpenGate[]): string => [randomUUID(), ...gates.map(({ key }) => key)].join('_');

/** Notes the gates whose answers wait for a worker, whichever machine they came from. */
export function noteAnswers(repo: Repo, id: string, message: string): void {
  for (const key of isRemoteRun(repo, id) ? message.split('_').slice(1) : []) {
    const note = join(remotePaths(repo, id).answered, key);
    if (!existsSync(note)) writeFile(note, '', { durable: false });
  }
}

/** Collects the input that is waiting here for a run. `answered` are the gates that it answers. */
export async function packUpload(repo: Repo, id: string, answered: OpenGate[], reopening?: Reopening) {
  const { outgoing, consent, tip: knownTip } = remotePaths(repo, id);
  const { names, ownTip: tip } = await readRunRefs(repo, id);
  const inboxFiles = filesUnder(outgoing, INBOX);
  const files: Files = new Map();
  const blobs = openInbox(repo, id)
    .messages()
    .flatMap(({ message }) => (message.type === 'attached' ? `blobs/${message.blob}` : []));
  for (const name of blobs) {
    const path = join(runPaths(repo, id).folder, name);
    if (existsSync(path)) files.set(RECORD + name, readFileSync(path));
  }
  for (const name of answered.flatMap(({ artifacts = [] }) => artifacts)) {
    const { text, edited } = readArtifact(repo, id, name);
    if (edited) files.set(ARTIFACTS + name, Buffer.from(text));
  }
  const hasConsent = existsSync(consent);
  if (hasConsent) files.set(`${RECORD}posts/consent.json`, readFileSync(consent));
  const manifest: Manifest = { reopening, tip };
  files.set(MANIFEST_FILE, Buffer.from(JSON.stringify(manifest)));

  return {
    isEmpty: inboxFiles.size === 0 && !reopening && !tip && !hasConsent,
    async push(remote: Remote, message: string): Promise<void> {
      if (tip) await passPrePushHook(repo, remote.remote, names.tip, [tip]);
      const commit = await commitFiles(repo, new Map([...files, ...inboxFiles]), tip ? [tip] : []);
      await pushRef(remote, refOf(id, message), commit);
    },
    /** Call this once the workflow has accepted or refused the message. */
    clear(isTaken: boolean): void {
      for (const path of inboxFiles.keys()) rmSync(join(outgoing, path.slice(INBOX.length)), { force: true });
      if (isTaken && hasConsent) rmSync(consent, { force: true });
      if (isTaken && tip) writeFile(knownTip, tip);
    },
  };
}

/** `unpack` is synchronous, so that a run sees all of an upload or none of it. */
export async function fetchUpload(remote: Remote, id: string, message: string) {
  const { repo } = remote;
  const [[ref, commit] = ['', '']] = await fetchRefs(remote, refOf(id, message));
  const { files } = await filesIn(repo, commit);
  const { reopening, tip }: Manifest = JSON.parse(files.get(MANIFEST_FILE)?.toString() ?? '{}');
  const isLate = () =>
    [...files.keys()].some((path) => path.startsWith(`${INBOX}answer-`) && existsSync(placeOf(repo, id, path) ?? ''));
  // The run's next snapshot takes the commits in, as it does those of a person on its own machine.
  if (tip && !isLate()) await updateRefs(repo, [[(await readRunRefs(repo, id)).names.tip, tip]]);
  await git(repo.root, ['update-ref', '-d', ref]);
  return {
    reopening,
    unpack(): void {
      if (!isLate()) writeRunFiles(repo, id, files);
    },
  };
}

/** Failures are ignored, since a leftover upload does no harm. */
export async function dropUploads(remote: Remote, id: string, messages: string[]): Promise<void> {
  await Promise.allSettled(messages.map((message) => pushRef(remote, refOf(id, message))));
}
