import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readText } from '../lib/files.ts';
import { stateDirectory } from '../lib/paths.ts';

const pathOf = (id: string) => join(stateDirectory(), 'notices', id);

/** Saves text for a hook to show to the person. Returns the reference to put in a tool's reply. */
export function leaveNotice(text: string): string {
  const id = randomBytes(4).toString('hex');
  mkdirSync(dirname(pathOf(id)), { recursive: true, mode: 0o700 });
  writeFileSync(pathOf(id), text);
  return `notice ${id}`;
}

/** Returns and deletes the text that a reply refers to. */
export function takeNotice(reply: string): string | undefined {
  const id = /\bnotice ([\da-f]{8})\b/.exec(reply)?.[1];
  if (!id) return undefined;
  const text = readText(pathOf(id));
  rmSync(pathOf(id), { force: true });
  return text;
}
