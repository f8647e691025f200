import { readText } from '../lib/files.ts';
import { roleName } from '../lib/role-names.ts';
import { writeFile } from '../lib/write-file.ts';
import { parseSettingLines } from './lines.ts';

/** Sets keys in a settings file, or removes those given as undefined. Comments and other lines stay as they are. */
export function editSettingsFile(path: string, changes: Record<string, string | undefined>): void {
  const text = readText(path) ?? '';
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const rows: (string | undefined)[] = text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r\n|\r|\n/);
  const { lines } = parseSettingLines(text);
  for (const [key, value] of Object.entries(changes)) {
    const existing = lines.filter((line) => roleName(line.key) === roleName(key));
    for (const { line } of existing) {
      const comment = /\s+#.*$/.exec(rows[line - 1] ?? '')?.[0];
      rows[line - 1] = value === undefined ? comment?.trim() : `${key}: ${value}${comment ?? ''}`;
    }
    if (existing.length === 0 && value !== undefined) rows.push(`${key}: ${value}`);
  }
  writeFile(path, rows.flatMap((row) => (row === undefined ? [] : row + newline)).join(''));
}
