import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readText } from '../../files.ts';
import { quote } from '../commands/quote.ts';
import { realPath } from '../disk.ts';

const HIDDEN_FILE = '--ro-bind /dev/null ';

/**
 * On Linux the library hides a file behind one that can't be opened, and Yarn stops at that. This puts an empty file
 * there instead. Maven finds its downloads by the names in its settings, so those stay, without the logins.
 */
export function withStandIns(sandboxed: string, folder: string): string {
  if (!sandboxed.includes(HIDDEN_FILE)) return sandboxed;
  const standIn = (name: string, text: string) => {
    writeFileSync(join(folder, name), text);
    return `--ro-bind ${quote(join(folder, name))} `;
  };
  const maven = realPath(join(homedir(), '.m2/settings.xml'));
  const withoutLogins = () => (readText(maven) ?? '').replace(/<(servers|proxies|properties)>.*?<\/\1>/gs, '');
  return sandboxed
    .replace(`${HIDDEN_FILE}${quote(maven)} `, () => `${standIn('maven', withoutLogins())}${quote(maven)} `)
    .replaceAll(HIDDEN_FILE, standIn('empty', ''));
}
