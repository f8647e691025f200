import { oneLine } from './format.ts';

// Writes Markdown, and reads it back line by line. marked parses everything else, but loading it more than doubles
// the start-up of `track status`, and it drops what people type here: `#Files`, an indented list, a row after a gap.

type Cell = string | number | undefined;

const cell = (value: Cell) => oneLine(String(value ?? '')).replaceAll('|', '\\|');

const tableRow = (cells: Cell[]): string => `| ${cells.map(cell).join(' | ')} |`;

export function table(header: string[], rows: Cell[][]): string {
  return rows.length === 0 ? '' : [header, header.map(() => '---'), ...rows].map(tableRow).join('\n');
}

export const bullets = (items: readonly string[]): string => items.map((item) => `- ${oneLine(item)}`).join('\n');

export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text.trimEnd()}\n${fence}`;
}

/** Each line with whether it is inside a code fence, where a `#` does not start a heading. */
export function linesOf(text: string): { line: string; inCode: boolean; openFence?: string }[] {
  let fence: string | undefined;
  return text.split(/\r\n|\r|\n/).map((line) => {
    const mark = /^\s*(`{3,}|~{3,})/.exec(line)?.[1];
    const inCode = fence !== undefined || mark !== undefined;
    if (mark && !fence) fence = mark;
    else if (fence && mark?.startsWith(fence)) fence = undefined;
    return { line, inCode, openFence: fence };
  });
}

/** Makes an agent's text safe to embed: its headings can't be read back as ours, and its code fences are closed. */
function demoted(text: string): string {
  const lines = linesOf(text.trim());
  const body = lines.map(({ line, inCode }) =>
    inCode ? line : line.replace(/^\s*#{1,2}(?=\s)/, '###').replace(/^(\s*)(?=#{1,2}[^#\s])/, '$1\\'),
  );
  return [...body, ...(lines.at(-1)?.openFence ? [lines.at(-1)?.openFence] : [])].join('\n');
}

/** Sections in order, without the empty ones. */
export function sections(parts: Record<string, string | undefined>): string {
  return Object.entries(parts)
    .flatMap(([title, text]) => (text?.trim() ? `## ${title}\n\n${demoted(text)}\n` : []))
    .join('\n');
}

function yamlValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(yamlValue).join(', ')}]`;
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value === 'object' && value !== null) return `{ ${yamlEntries(value).join(', ')} }`;
  return typeof value === 'string' && /^[a-z][\w-]*$/i.test(value) ? value : JSON.stringify(value);
}

function yamlEntries(fields: object): string[] {
  return Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : `${key}: ${yamlValue(value)}`));
}

export const frontmatter = (fields: object): string => `---\n${yamlEntries(fields).join('\n')}\n---\n\n`;

export function splitFrontmatter(text: string): { head: string; body: string } {
  const match = /^---[ \t]*\r?\n([\s\S]*?)\r?\n---[ \t]*(?:\r?\n|$)/.exec(text);
  return { head: match?.[1] ?? '', body: text.slice(match?.[0].length ?? 0).trim() };
}

function headingOf({ line, inCode }: { line: string; inCode: boolean }): { level: number; title: string } | undefined {
  const match = inCode ? null : /^\s*(#{1,6})(.*)$/.exec(line);
  if (!match) return undefined;
  return { level: match[1]?.length ?? 0, title: oneLine(match[2]?.replace(/[*_`#:]/g, ' ') ?? '').toLowerCase() };
}

/** Where a section's lines start and end: under the topmost heading of this title, up to the next of its level or above. */
function sectionRange(text: string, title: string): [number, number] | undefined {
  const lines = linesOf(text);
  const headings = lines.map(headingOf);
  const isNamed = (heading: (typeof headings)[number]) => heading?.title === title.toLowerCase();
  const level = [1, 2, 3, 4, 5, 6].find((depth) =>
    headings.some((heading) => isNamed(heading) && heading?.level === depth),
  );
  if (level === undefined) return undefined;
  const start = headings.findIndex((heading) => isNamed(heading) && heading?.level === level);
  const end = headings.findIndex((heading, index) => index > start && heading !== undefined && heading.level <= level);
  return [start + 1, end === -1 ? lines.length : end];
}

const plainLines = (text: string) => linesOf(text).map(({ line }) => line);

/** Undefined where there is no such section. */
export function sectionLines(text: string, title: string): string[] | undefined {
  const range = sectionRange(text, title);
  return range && plainLines(text).slice(...range);
}

/** Replaces a section's content, or adds the section at the end. */
export function withSection(text: string, title: string, content: string): string {
  const range = sectionRange(text, title);
  if (!range) return `${text.trimEnd()}\n\n${sections({ [title]: content })}`;
  return plainLines(text)
    .toSpliced(range[0], range[1] - range[0], '', content, '')
    .join('\n');
}

export function cellsOf(line: string): string[] {
  const inner = line
    .trim()
    .replace(/^\|/, '')
    .replace(/(?<!\\)\|$/, '');
  return inner.split(/(?<!\\)\|/).map((text) => text.trim().replaceAll('\\|', '|'));
}

/** The rows of a section's table, without its header. */
export function tableIn(text: string, title: string): string[][] | undefined {
  const rows = sectionLines(text, title)
    ?.filter((line) => line.includes('|'))
    .map(cellsOf);
  return rows?.slice(rows.findIndex((cells) => cells.every((part) => /^:?-+:?$/.test(part))) + 1);
}

/** The text of each item of a section's list. A wrapped line or a deeper item belongs to the item above it. */
export function bulletsIn(text: string, title: string): string[] | undefined {
  const lines = sectionLines(text, title);
  const items: string[] = [];
  let depth = Infinity;
  let isOpen = false;
  for (const line of lines ?? []) {
    const indent = line.length - line.trimStart().length;
    const words = line.trim().replace(/^(?:[-*+]|\d+[.)])(\s|$)/, '');
    const isItem = words !== line.trim() && indent <= depth + 1;
    if (isItem) depth = Math.min(depth, indent);
    if (isItem) items.push(words);
    else if (words && (isOpen || indent > depth)) items.push(`${items.pop()} ${words}`);
    isOpen = isItem || (isOpen && words !== '');
  }
  return lines && items.map((item) => oneLine(item)).filter(Boolean);
}
