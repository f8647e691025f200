import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { FilesystemConfig } from '@anthropic-ai/sandbox-runtime';
import { readText } from '../../lib/files.ts';
import { writeFile } from '../../lib/write-file.ts';
import { quote } from '../commands/quote.ts';
import { realPath } from '../disk.ts';
import { digest } from '../names.ts';
import { type FileRules, isHidden } from './files.ts';
import { withSeatbeltRules } from './seatbelt.ts';

// The file rules as the sandbox library takes them, and what each platform needs besides.

/** The library reads brackets and stars as a pattern. `?` matches them. */
const literally = (path: string) => path.replace(/[[\]*]/g, '?');

export function libraryRules(rules: FileRules, platform = process.platform): FilesystemConfig {
  const { writable, readOnly, hidden, opened, links, replacements } = rules;
  // macOS can't put one file in the place of another, so a file that holds a login stays hidden.
  const files = platform === 'darwin' ? Object.keys(replacements) : [];
  const harmless = files.filter((path) => readText(path) === replacements[path]);
  return {
    allowWrite: writable,
    denyWrite: readOnly,
    denyRead: [...hidden, ...files.filter((path) => !harmless.includes(path))].map(literally),
    // On macOS, write access to a folder does not include read access.
    allowRead: [...writable, ...opened, ...harmless, ...(platform === 'darwin' ? Object.keys(links) : [])].map(
      literally,
    ),
  };
}

function stored(folder: string, text: string): string {
  const path = join(folder, digest(text));
  if (!existsSync(path)) writeFile(path, text, { durable: false });
  return path;
}

const HIDDEN_FILE = '--ro-bind /dev/null ';
const AFTER_MOUNTS = ' --dev /dev ';

/** Adds the links and replaced files to the library's command. `folder` is one that the command can read and not write. */
export function withExtraMounts(
  command: string,
  rules: FileRules,
  folder: string,
  platform = process.platform,
): string {
  const home = realPath(homedir());
  if (platform === 'darwin') {
    // Git stops at a settings file that it may not read.
    const gitConfig = stored(folder, rules.replacements[realPath(join(home, '.gitconfig'))] ?? '');
    return `export GIT_CONFIG_GLOBAL=${quote(gitConfig)}; ${withSeatbeltRules(command, rules)}`;
  }
  const mounts = [
    ...(isHidden(rules, home) ? ['--dir', home] : []),
    ...Object.entries(rules.links).flatMap(([link, target]) => ['--symlink', target, link]),
    ...Object.entries(rules.replacements).flatMap(([path, text]) => ['--ro-bind', stored(folder, text), path]),
  ];
  return (
    command
      // The library hides a file behind one that can't be opened, and Yarn stops at that.
      .replaceAll(HIDDEN_FILE, () => `--ro-bind ${quote(stored(folder, ''))} `)
      .replace(AFTER_MOUNTS, () => ` ${mounts.map(quote).join(' ')}${AFTER_MOUNTS}`)
  );
}
