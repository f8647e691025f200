import { existsSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { runPaths } from './layout.ts';
import { KairosError } from '../lib/errors.ts';
import { readText } from '../lib/files.ts';
import type { Repo } from '../lib/repo.ts';
import { checkoutOfRun } from '../workspace/run-checkout.ts';
import { writeFile } from '../lib/write-file.ts';
import { staysInside } from '../workspace/checkout-file.ts';

/** With `runId` empty, a file that all runs share, such as `_lessons.md`. */
export function artifactPath(repo: Repo, runId: string, name: string): string {
  const checkout = checkoutOfRun(repo, runId);
  const path = join(checkout.root, '.kairos', runId, name);
  if (staysInside(checkout, path)) return path;
  throw new KairosError(
    `${relative(checkout.root, path)} leads out of the repo through a link.`,
    'Replace the link with a folder.',
  );
}

const originalPath = (repo: Repo, runId: string, name: string) => join(runPaths(repo, runId).originals, name);

/** An artifact's current text, and whether a person has edited it. A deleted one is read from Kairos's own copy. */
export function readArtifact(repo: Repo, runId: string, name: string): { text: string; edited: boolean } {
  const original = readText(originalPath(repo, runId, name)) ?? '';
  const text = readText(artifactPath(repo, runId, name))?.replaceAll('\r\n', '\n') ?? original;
  return { text, edited: text !== original.replaceAll('\r\n', '\n') };
}

/** The names of the artifacts that Kairos has its own copy of. */
export function writtenArtifacts(repo: Repo, runId: string): string[] {
  const { originals } = runPaths(repo, runId);
  const entries = existsSync(originals) ? readdirSync(originals, { recursive: true, withFileTypes: true }) : [];
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => relative(originals, join(entry.parentPath, entry.name)));
}

/** Brings back a run's deleted artifacts, such as after `git clean`. */
export function restoreArtifacts(repo: Repo, runId: string): void {
  for (const name of writtenArtifacts(repo, runId)) {
    const path = artifactPath(repo, runId, name);
    if (!existsSync(path)) writeFile(path, readArtifact(repo, runId, name).text, { durable: false });
  }
}

/** Keeps a file's present text beside it, as `<name>-iter<N>`. */
export function keepVersion(path: string, text: string): void {
  for (let number = 1; ; number++) {
    const kept = path.replace(/(\.\w+)?$/, `-iter${number}$1`);
    if (!existsSync(kept)) return writeFile(kept, text);
    if (readText(kept) === text) return;
  }
}

/** Writes an artifact. The text that it replaces is kept if a person wrote it, or if `keepEarlier` says so. */
export function writeArtifact(repo: Repo, runId: string, name: string, text: string, keepEarlier = false): void {
  const path = artifactPath(repo, runId, name);
  const present = readArtifact(repo, runId, name);
  if (present.text === text && !present.edited && existsSync(path)) return;
  if (present.text && present.text !== text && (present.edited || keepEarlier)) keepVersion(path, present.text);
  writeFile(path, text, { durable: false });
  writeFile(originalPath(repo, runId, name), text, { durable: false });
}

/** Changes an artifact in place, on top of whatever a person has done to it. */
export function amendArtifact(repo: Repo, runId: string, name: string, amend: (text: string) => string): void {
  const text = amend(readArtifact(repo, runId, name).text);
  const original = originalPath(repo, runId, name);
  writeFile(artifactPath(repo, runId, name), text);
  writeFile(original, amend(readText(original) ?? ''), { durable: false });
}
