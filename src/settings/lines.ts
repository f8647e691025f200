import { parseKeyValue } from '../lib/key-value.ts';

export interface SettingLine {
  key: string;
  value: string;
  line: number;
}

/** As in a shell, a comment starts at a `#` that follows a space and is outside quotes. */
function withoutComment(value: string): string {
  return value.replace(/("[^"]*"|'[^']*')|(?:^|\s)#.*$/g, (_, quoted?: string) => quoted ?? '').trim();
}

function withoutQuotes(value: string): string {
  return /^(["'`])((?:(?!\1).)*)\1$/.exec(value)?.[2] ?? value;
}

/** A settings file's lines, and the numbers of those that are neither a setting, a comment nor blank. */
export function parseSettingLines(text: string): { lines: SettingLine[]; unreadable: number[] } {
  const lines: SettingLine[] = [];
  const unreadable: number[] = [];
  text.split(/\r\n|\r|\n/).forEach((raw, index) => {
    if (/^\s*(#|$)/.test(raw)) return;
    const pair = parseKeyValue(raw);
    if (pair) lines.push({ key: pair.key, value: withoutQuotes(withoutComment(pair.value)), line: index + 1 });
    else unreadable.push(index + 1);
  });
  return { lines, unreadable };
}
