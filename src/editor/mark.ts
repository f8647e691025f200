import { hash } from 'node:crypto';

const MARK = /^# Written by kairos install \((\w+)\)\n/m;

const digest = (text: string) => hash('sha256', text.trimEnd()).slice(0, 12);

/** Line ends are ignored, since git and editors change them. */
export const unixLines = (text: string): string => text.replaceAll('\r\n', '\n');

/** Each generated file carries its own hash, so any clone can tell whether somebody has edited it. */
export function marked(text: string): string {
  return text.replace(/^(---\n)?/, `$1# Written by kairos install (${digest(text)})\n`);
}

/** Undefined for a file that is not ours. */
export function markOf(text: string): { hash: string; edited: boolean } | undefined {
  const found = MARK.exec(unixLines(text))?.[1];
  return found ? { hash: found, edited: digest(unixLines(text).replace(MARK, '')) !== found } : undefined;
}
