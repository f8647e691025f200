import { hash } from 'node:crypto';
import { changedFiles, diffText, listFiles } from '../workspace/changes.ts';
import type { Repo } from '../lib/repo.ts';
import { type Convention, conventionsFor } from './conventions.ts';

/** A part of a brief. Only `say` and `person` are instructions; the rest reaches the agent marked as data. */
export type Section =
  /** With `field`, it is said only to a role whose result has that field. */
  | { say: string; isSaidOnce?: boolean; field?: string }
  | { person: string }
  /**
   * A conversation has no need of text that was made from the result of its own `author`, or that only `repeats` a
   * part of a section with that title which it has had. Of a list, it is sent only the lines that have changed.
   */
  | { title: string; text: string; author?: string; repeats?: string; isList?: boolean }
  /**
   * Files to hand over whole, so that the agent spends no turn on reading them. The `author` of the list has read what
   * matters of a long one. With `testsAt`, a commit, their existing tests are handed over too.
   */
  | { files: string[]; author?: string; testsAt?: string }
  | { title: string; diff: { from: string; to: string; paths?: string[] } }
  | { title: string; filesAt: string };

/** A section as the agent reads it. */
export interface BriefPart {
  text: string;
  /** With a key, it is sent only once in a conversation. */
  key?: string;
  /** How a later message refers to it. */
  title?: string;
  /** The file whose text it is. */
  file?: string;
  author?: string;
  repeats?: string;
  /** Of a list: its text alone. */
  lines?: string;
  /** Of a diff of all files: its two commits. */
  span?: { from: string; to: string };
  isEmpty?: boolean;
  /** The keys of its pieces, and its text for a conversation that has some of them. */
  pieces?: string[];
  shorten?: (isKnown: (key: string) => boolean) => string;
}

/** Shorter text is repeated, since a reference to it saves nothing. */
const SHORTEST_REFERRED_TO = 120;
const MOST_DIFF_BYTES = 120_000;
const MOST_LISTING_BYTES = 6_000;

export function asData(title: string, text: string): string {
  return `<data name=${JSON.stringify(title)}>\n${text.replace(/<(?=\s*\/?\s*(data|person)\b)/gi, '&lt;')}\n</data>`;
}

const fromPerson = (text: string): string => `<person>\n${text}\n</person>`;

export function describeConventions(conventions: Convention[]): string[] {
  // A file that only imports others says nothing itself.
  return conventions
    .filter(({ text }) => /(^|\s)[^\s@]/.test(text))
    .map(({ file, text }) => `The project's conventions, from ${file}:\n\n${text}`);
}

/** Every file of a small project; of a large one, its folders with a count, as deep as fits. */
function listing(files: string[]): string {
  let text = files.join('\n');
  for (let depth = 4; depth > 0 && text.length > MOST_LISTING_BYTES; depth--) {
    const counts = new Map<string, number>();
    for (const file of files) {
      const folder = file.split('/').slice(0, -1).slice(0, depth).join('/') || '.';
      counts.set(folder, (counts.get(folder) ?? 0) + 1);
    }
    text = [...counts].map(([folder, count]) => `${folder}/ (${count} files)`).join('\n');
  }
  return text.slice(0, MOST_LISTING_BYTES) || '(no files yet)';
}

/** Text that a conversation needs only once. */
export const sentOnce = (text: string, title?: string): BriefPart => ({
  text,
  title,
  key: hash('sha256', text).slice(0, 16),
});

/** A conversation that has had a diff from a commit is kept up to date, so it needs no later diff from there. */
export const diffKey = ({ from, paths = [] }: { from: string; paths?: string[] }): string =>
  ['diff', from, ...paths].join(' ');

const referable = (text: string, title: string) =>
  text.length < SHORTEST_REFERRED_TO ? { text } : sentOnce(text, title);

/** Only the first thing that the person said is sent once. They may say a later thing again, and mean it. */
const asRequest = ({ person }: { person: string }) => [referable(fromPerson(person), "the person's request")];

export async function renderSection(repo: Repo, section: Section): Promise<BriefPart[]> {
  if ('say' in section) return [section.isSaidOnce ? sentOnce(section.say) : { text: section.say }];
  if ('person' in section) return [{ text: fromPerson(section.person) }];
  // The caller reads these, since it knows which files the agent may see.
  if ('files' in section) return [];
  const { title } = section;
  if ('text' in section) {
    const { text, author, repeats, isList } = section;
    if (!text) return [];
    if (isList) return [{ text: asData(title, text), title, lines: text }];
    return [{ ...referable(asData(title, text), title), author, repeats }];
  }
  if ('filesAt' in section) return [sentOnce(asData(title, listing(await listFiles(repo, section.filesAt))), title)];
  const { from, to, paths } = section.diff;
  const diff = await diffText(repo, from, to, { maxBytes: MOST_DIFF_BYTES, paths });
  const span = paths ? undefined : { from, to };
  return [{ text: asData(title, diff || '(no change)'), key: diffKey(section.diff), span, isEmpty: !diff }];
}

/** Gathers what the sections refer to, and the conventions for the paths that the agent will write or review. */
export async function renderBrief(repo: Repo, sections: Section[], paths: string[]): Promise<BriefPart[]> {
  const diffs = sections.flatMap((section) => ('diff' in section ? section.diff : []));
  const request = sections.find((section) => 'person' in section);
  const [parts, changes] = await Promise.all([
    Promise.all(
      sections.map(async (section) => (section === request ? asRequest(request) : renderSection(repo, section))),
    ),
    Promise.all(
      diffs.map(async ({ from, to, paths }) => paths ?? (await changedFiles(repo, from, to)).map(({ path }) => path)),
    ),
  ]);
  const conventions = describeConventions(conventionsFor(repo, [...paths, ...changes.flat()]));
  return [...conventions.map((text) => sentOnce(text)), ...parts.flat()];
}

export const textOf = (parts: BriefPart[]): string => parts.flatMap(({ text }) => text || []).join('\n\n');

export const joinParts = (task: string, parts: BriefPart[]): string => textOf([{ text: `Task: ${task}` }, ...parts]);
