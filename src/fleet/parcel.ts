import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readArtifact } from '../engine/artifact-files.ts';
import type { Reopening } from '../engine/attempt.ts';
import type { OpenGate } from '../engine/gate.ts';
import { openInbox } from '../engine/inbox.ts';
import { runPaths } from '../engine/layout.ts';
import { updateRefs } from '../workspace/commits.ts';
import { git } from '../workspace/git.ts';
import { passPrePushHook } from '../workspace/push.ts';
import type { Repo } from '../lib/repo.ts';
import { writeFile } from '../lib/write-file.ts';
import { remotePaths, isRemoteRun } from '../engine/remote-run.ts';
import { commitFiles, FLEET_REFS, type Files, fetchRefs, filesIn, pushRef, type Remote } from './remote.ts';
import { ARTIFACTS, filesUnder, placeOf, RECORD, writeRunFiles } from './run-files.ts';
import { readRunRefs } from './run-refs.ts';

// A parcel is a commit of what a person has for a run: inbox files, attachments, edited artifacts, commits.

interface Order {
  reopening?: Reopening;
  /** What the person has committed to the run's branch. */
  tip?: string;
}

const INBOX = `${RECORD}inbox/`;
const ORDER_FILE = 'order.json';
export const PARCEL_REFS = `${FLEET_REFS}/parcels/`;
const refOf = (id: string, letter: string) => `${PARCEL_REFS}${id}/${letter}`;

/** It names the gates that the letter answers, so that the list of parcels says which are no longer open. */
export const newLetterId = (gates: OpenGate[]): string => [randomUUID(), ...gates.map(({ key }) => key)].join('_');

/** Notes the gates whose answers wait for a worker, whichever machine they came from. */
export function noteAnswers(repo: Repo, id: string, letter: string): void {
  for (const key of isRemoteRun(repo, id) ? letter.split('_').slice(1) : []) {
    const note = join(remotePaths(repo, id).answered, key);
    if (!existsSync(note)) writeFile(note, '', { durable: false });
  }
}

/** Gathers what waits here for a run. `answered` are the gates whose answers are among it. */
export async function packParcel(repo: Repo, id: string, answered: OpenGate[], reopening?: Reopening) {
  const { outgoing, consent, tip: knownTip } = remotePaths(repo, id);
  const { names, ownTip: tip } = await readRunRefs(repo, id);
  const mail = filesUnder(outgoing, INBOX);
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
  const order: Order = { reopening, tip };
  files.set(ORDER_FILE, Buffer.from(JSON.stringify(order)));

  return {
    isEmpty: mail.size === 0 && !reopening && !tip && !hasConsent,
    async push(remote: Remote, letter: string): Promise<void> {
      if (tip) await passPrePushHook(repo, remote.remote, names.tip, [tip]);
      const commit = await commitFiles(repo, new Map([...files, ...mail]), tip ? [tip] : []);
      await pushRef(remote, refOf(id, letter), commit);
    },
    /** Once the workflow has taken the letter, or refused it. */
    clear(isTaken: boolean): void {
      for (const path of mail.keys()) rmSync(join(outgoing, path.slice(INBOX.length)), { force: true });
      if (isTaken && hasConsent) rmSync(consent, { force: true });
      if (isTaken && tip) writeFile(knownTip, tip);
    },
  };
}

/** Fetches a parcel. Its `unpack` does not wait, so that a run sees all of it or none. */
export async function fetchParcel(remote: Remote, id: string, letter: string) {
  const { repo } = remote;
  const [[ref, commit] = ['', '']] = await fetchRefs(remote, refOf(id, letter));
  const { files } = await filesIn(repo, commit);
  const { reopening, tip }: Order = JSON.parse(files.get(ORDER_FILE)?.toString() ?? '{}');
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

/** One that stays behind is only litter. */
export async function dropParcels(remote: Remote, id: string, letters: string[]): Promise<void> {
  await Promise.allSettled(letters.map((letter) => pushRef(remote, refOf(id, letter))));
}
