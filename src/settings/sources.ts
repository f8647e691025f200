import { homedir } from 'node:os';
import { join } from 'node:path';
import { UsageError } from '../lib/errors.ts';
import { readText } from '../lib/files.ts';
import type { Repo } from '../lib/repo.ts';
import { parseSettingLines, type SettingLine } from './lines.ts';

export const CONFIG_FILE = '.kairos-cfg/config';

export interface SourcedLine extends SettingLine {
  /** The file and line, as shown to people. */
  source: string;
  personal: boolean;
}

type Reader = (text: string, file: string) => SettingLine[];

const keyValues: Reader = (text, file) => {
  if (text.includes('\0')) throw new UsageError(`${file} is not UTF-8 text.`, 'Save it as UTF-8.');
  const { lines, unreadable } = parseSettingLines(text);
  if (unreadable[0] === undefined) return lines;
  throw new UsageError(`${file}:${unreadable[0]}: this line is not "key: value".`, 'Start a comment with #.');
};

const modelLines: Reader = (text, file) => keyValues(text, file).map((line) => ({ ...line, key: `model.${line.key}` }));

const soleValue =
  (key: string): Reader =>
  (text) => [{ key, value: text.trim(), line: 1 }];

const PROJECT_FILES: [string, Reader][] = [
  [CONFIG_FILE, keyValues],
  ['.kairos-cfg/models', modelLines],
  ['.kairos/.models', modelLines],
  ['.kairos-cfg/manual-qa', soleValue('manual-qa')],
  ['.kairos/.manual-qa', soleValue('manual-qa')],
  ['.kairos-cfg/qa-dir', soleValue('qa-dir')],
  ['.kairos/.qa-dir', soleValue('qa-dir')],
];

const HOME_FILES: [string, Reader][] = [
  [CONFIG_FILE, keyValues],
  ['.kairos-cfg/models', modelLines],
];

/** A person's own settings for one repo. It is in the git directory, so a clone never includes it. */
export function localConfigPath(repo: Repo): string {
  return join(repo.gitDirectory, 'kairos', 'config');
}

function readLines(path: string, shownAs: string, read: Reader, personal: boolean): SourcedLine[] {
  return read(readText(path) ?? '', shownAs)
    .filter(({ value }) => value !== '')
    .map((line) => ({ ...line, source: `${shownAs}:${line.line}`, personal }))
    .reverse();
}

/** Every settings line, highest precedence first: KAIROS's order of files, and within a file the last line. */
export function readSettingLines(repo: Repo | undefined): SourcedLine[] {
  const home = HOME_FILES.flatMap(([file, read]) => readLines(join(homedir(), file), `~/${file}`, read, true));
  if (!repo) return home;
  return [
    ...readLines(localConfigPath(repo), '.git/kairos/config', keyValues, true),
    ...PROJECT_FILES.flatMap(([file, read]) => readLines(join(repo.root, file), file, read, false)),
    ...home,
  ];
}
