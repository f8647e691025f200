import { existsSync, lstatSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { listDirectory, readText } from '../../lib/files.ts';
import { MESSAGE_LENGTH, type RunSetup, type TestResult } from './types.ts';

const LARGEST_REPORT = 64 * 2 ** 20;

/** The project's own code wrote this file, so it may be a link, a pipe, huge, or left from an earlier run. */
export function readReport(path: string, writtenSince = 0): string | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= LARGEST_REPORT && stats.mtimeMs >= writtenSince ? readText(path) : undefined;
}

export function readReports({ folder }: RunSetup, ending: string): string[] {
  const names = listDirectory(folder).filter((name) => name.endsWith(ending));
  return names.flatMap((name) => readReport(join(folder, name)) ?? []);
}

/** Reads a report, or a line of one. A runner that was stopped leaves it incomplete, and it is then ignored. */
export function unlessTorn(read: () => TestResult[]): TestResult[] {
  try {
    return read();
  } catch {
    return [];
  }
}

export const projectPath = ({ root }: RunSetup, path: string) => (isAbsolute(path) ? relative(root, path) : path);

export function shortMessage({ root, mask }: RunSetup, text: string): string {
  const start = mask(stripVTControlCharacters(text.slice(0, MESSAGE_LENGTH * 16)));
  return start.replaceAll(`${root}/`, '').trim().slice(0, MESSAGE_LENGTH);
}

/** What our own reporters write: one result a line. */
export function readResultLines(setup: RunSetup, ending: string): TestResult[] {
  const lines = readReports(setup, ending).flatMap((report) => report.split('\n').filter(Boolean));
  return lines.flatMap((line) =>
    unlessTorn(() => {
      const { file, group, titles, status, message, unloadable } = JSON.parse(line) as TestResult;
      const said = message && shortMessage(setup, message);
      return [{ file: projectPath(setup, file), group, titles: titles.map(String), status, message: said, unloadable }];
    }),
  );
}

/** A script that stands first on PATH for a program. `body` may change "$@" and the environment. */
export function shim(program: string, body: string): string {
  return `#!/bin/sh
real=
saved=$IFS; IFS=:; set -f
for folder in $PATH; do
  if [ -f "$folder/${program}" ] && [ -x "$folder/${program}" ] && [ ! -e "$folder/.kairos-shims" ]; then
    real=$folder/${program}; break
  fi
done
IFS=$saved
[ -n "$real" ] || { echo "${program}: command not found" >&2; exit 127; }
${body}
exec "$real" "$@"
`;
}

export const isInstalled = (program: string) =>
  (process.env.PATH ?? '').split(':').some((folder) => existsSync(join(folder, program)));
