import { stripVTControlCharacters, styleText } from 'node:util';

type Format = Parameters<typeof styleText>[0];

const colored = process.stdout.isTTY && process.stdout.hasColors();
const style = (format: Format) => (text: string) => (colored ? styleText(format, text) : text);

export const blue = style('blue');
export const bold = style('bold');
export const dim = style('dim');
export const green = style('green');
export const red = style('red');
export const yellow = style('yellow');

/** Text from an agent, an issue or a test, made unable to move the cursor or repaint the screen. */
export function plain(text: string): string {
  const shown = stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '');
  // GitHub Actions obeys a log line that starts with "::", or that holds "##[".
  return process.env.GITHUB_ACTIONS ? shown.replace(/^([^\S\n]*):(?=:)/gm, '$1: ').replaceAll('##[', '## [') : shown;
}

/** Rows as aligned columns. */
export function columns(rows: string[][]): string {
  const width = (cell = '') => stripVTControlCharacters(cell).length;
  const widths = (rows[0] ?? []).map((_, index) =>
    rows.reduce((widest, row) => Math.max(widest, width(row[index])), 0),
  );
  const pad = (cell: string, index: number) => cell + ' '.repeat((widths[index] ?? 0) - width(cell));
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}
