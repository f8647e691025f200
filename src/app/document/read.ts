import { basename } from 'node:path';
import { Lexer, type MarkedToken } from 'marked';
import { parseDocument } from 'yaml';
import { SEVERITIES } from '../../engine/rows.ts';
import { messageOf, UsageError } from '../../lib/errors.ts';
import { bullets, fenced, sections, splitFrontmatter, table } from '../../lib/markdown.ts';
import { isDispositionColumn, type Markup, markupOf, wordsOf } from './markup.ts';
import { label, type Tone, toneOf } from './tone.ts';

export interface Tile {
  name: string;
  value: number;
  tone?: Tone;
}

/** An artifact, parsed into the parts that a page shows. */
export interface Artifact {
  name: string;
  title: string;
  status?: string;
  tallies: { title: string; tiles: Tile[] }[];
  /** The rest of the frontmatter. */
  facts: [string, string][];
  /** The summary, then whatever holds rows to dispose of, then the rest. */
  sections: { title: string; body: Markup[] }[];
  /** The titles of the sections that say "None". */
  empty: string[];
  problem?: string;
}

type Fields = Record<string, unknown>;

export const MOST_ARTIFACT_BYTES = 1_000_000;

const TALLY = /_counts$|_summary$|^vulnerabilities$|^execution$/;

const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function inWords(value: unknown): string {
  if (Array.isArray(value)) return value.map(inWords).join(', ');
  if (!isFields(value)) return typeof value === 'string' ? value : JSON.stringify(value ?? undefined) || '';
  return Object.entries(value)
    .flatMap(([key, inner]) => (inWords(inner) ? `${key.replaceAll('_', ' ')}: ${inWords(inner)}` : []))
    .join(', ');
}

export function requireArtifactSize(name: string, bytes: number): void {
  if (bytes > MOST_ARTIFACT_BYTES)
    throw new UsageError(`${name} is ${bytes} bytes, and at most ${MOST_ARTIFACT_BYTES} can be shown.`);
}

function readMarkdown(text: string): { fields: Fields; body: string; problem?: string } {
  const { head, body } = splitFrontmatter(text.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ').trimStart());
  const parsed = parseDocument(head.replaceAll('\t', '  '), { uniqueKeys: false, logLevel: 'silent' });
  const [error] = parsed.errors;
  const fields: unknown = error ? undefined : (parsed.toJS({ maxAliasCount: 0 }) ?? {});
  if (isFields(fields)) return { fields, body };
  const where = error?.linePos ? ` at line ${error.linePos[0].line + 1}` : '';
  return {
    fields: {},
    body: `${fenced(head)}\n\n${body}`,
    problem: `The frontmatter is not valid YAML${where}, so it is shown as written.`,
  };
}

function jsonSection(value: unknown): string {
  if (!Array.isArray(value)) return isFields(value) ? fenced(JSON.stringify(value, null, 2)) : inWords(value);
  if (!value.every(isFields)) return bullets(value.map(inWords));
  const columns = [...new Set(value.flatMap(Object.keys))];
  return table(
    columns.map(label),
    value.map((row) => columns.map((column) => inWords(row[column]))),
  );
}

/** KAIROS 2 wrote JSON. Its short values stand for the frontmatter, and the others for sections. */
function readJson(text: string): ReturnType<typeof readMarkdown> {
  const value: unknown = JSON.parse(text);
  const entries = Object.entries(isFields(value) ? value : { content: value });
  const isField = ([key, inner]: [string, unknown]) =>
    isFields(inner) ? TALLY.test(key) : !Array.isArray(inner) && inWords(inner).length <= 60;
  const parts = entries.flatMap((entry) => (isField(entry) ? [] : [[label(entry[0]), jsonSection(entry[1])]]));
  return { fields: Object.fromEntries(entries.filter(isField)), body: sections(Object.fromEntries(parts)) };
}

function tileOf(key: string, value: unknown): Tile | Tile[] {
  const number = Number(/^\d+(\.\d+)?(?=%?$)/.exec(inWords(value))?.[0]);
  if (Number.isNaN(number) || key === 'exit_code') return [];
  const tone = number > 0 ? toneOf(key.replace(/^tests_/, '')) : undefined;
  return { name: key, value: number, tone };
}

function readFields(fields: Fields): Pick<Artifact, 'tallies' | 'facts'> {
  const order = ({ name }: Tile) => SEVERITIES.findIndex((severity) => severity === name) + 1 || Infinity;
  const tallies: Artifact['tallies'] = [];
  const facts = Object.entries(fields).flatMap(([key, value]): [string, string][] => {
    const entries = TALLY.test(key) && isFields(value) ? Object.entries(value) : [];
    const tiles = entries.flatMap((entry) => tileOf(...entry)).sort((a, b) => order(a) - order(b) || 0);
    const title = label(key.replace(/_summary$/, '').replace(/_counts$/, 's'));
    if (tiles.length > 0) tallies.push({ title, tiles });
    const rest = entries.filter(([inner]) => !tiles.some(({ name }) => name === inner));
    const words = inWords(tiles.length > 0 ? Object.fromEntries(rest) : value);
    return words ? [[title, words]] : [];
  });
  return { tallies, facts };
}

function readBody(body: string): Pick<Artifact, 'sections' | 'empty'> & { heading?: string } {
  const tokens = Lexer.lex(body) as MarkedToken[];
  const titleOf = (token: MarkedToken) => markupOf([token]).map(wordsOf).join('');
  const [first] = tokens;
  const heading = first?.type === 'heading' && first.depth === 1 ? titleOf(first) : undefined;
  const parts = [{ title: '', tokens: [] as MarkedToken[] }];
  for (const token of tokens.slice(heading === undefined ? 0 : 1)) {
    if (token.type === 'heading' && token.depth <= 2) parts.push({ title: titleOf(token), tokens: [] });
    else if (token.type !== 'space') parts.at(-1)?.tokens.push(token);
  }
  type Part = (typeof parts)[number];
  const isEmpty = (part: Part) => part.tokens.every(({ raw }) => /^[_*]*(none|n\/a)\.?[_*]*$/i.test(raw.trim()));
  const hasRows = (part: Part) =>
    part.tokens.some((token) => token.type === 'table' && token.header.some(isDispositionColumn));
  const rank = (part: Part) => (/^(summary)?$/i.test(part.title) ? 0 : hasRows(part) ? 1 : 2);
  return {
    heading,
    sections: parts
      .filter((part) => !isEmpty(part))
      .sort((a, b) => rank(a) - rank(b))
      .map((part) => ({ title: part.title, body: markupOf(part.tokens) })),
    empty: parts.flatMap((part) => (part.title && isEmpty(part) ? part.title : [])),
  };
}

/** A file that can't be parsed is shown as plain text. */
export function parseArtifact(name: string, text: string): Artifact {
  const fileTitle = label(basename(name).replace(/^\d+[a-z]?-|\.\w+$/g, ''));
  try {
    requireArtifactSize(name, Buffer.byteLength(text));
    const { fields, body, problem } = /\.json$/i.test(name) ? readJson(text) : readMarkdown(text);
    const { status, phase: _phase, ...others } = fields;
    const { heading, ...content } = readBody(body);
    const title = heading || fileTitle;
    return { name, title, status: inWords(status) || undefined, ...readFields(others), ...content, problem };
  } catch (error) {
    const sections = [{ title: '', body: [{ tag: 'pre', children: [text.slice(0, MOST_ARTIFACT_BYTES)] }] }];
    return { name, title: fileTitle, tallies: [], facts: [], sections, empty: [], problem: messageOf(error) };
  }
}
