import { changedFiles, diffText, listFiles } from '../workspace/changes.ts';
import type { Repo } from '../lib/repo.ts';
import { type Convention, conventionsFor } from './conventions.ts';

/** A part of a brief. Only `say` and `person` are instructions; the rest reaches the agent marked as data. */
export type Section =
  | { say: string }
  | { person: string }
  | { title: string; text: string }
  | { title: string; diff: { from: string; to: string; paths?: string[] } }
  | { title: string; filesAt: string };

const MOST_DIFF_BYTES = 120_000;
const MOST_LISTING_BYTES = 6_000;

export function asData(title: string, text: string): string {
  return `<data name=${JSON.stringify(title)}>\n${text.replace(/<(?=\s*\/?\s*(data|person)\b)/gi, '&lt;')}\n</data>`;
}

export const fromPerson = (text: string): string => `<person>\n${text}\n</person>`;

export function describeConventions(conventions: Convention[]): string[] {
  return conventions.map(({ file, text }) => `The project's conventions, from ${file}:\n\n${text}`);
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

async function render(repo: Repo, section: Section): Promise<string> {
  if ('say' in section) return section.say;
  if ('person' in section) return fromPerson(section.person);
  if ('text' in section) return section.text && asData(section.title, section.text);
  if ('filesAt' in section) return asData(section.title, listing(await listFiles(repo, section.filesAt)));
  const { from, to, paths } = section.diff;
  return asData(section.title, (await diffText(repo, from, to, { maxBytes: MOST_DIFF_BYTES, paths })) || '(no change)');
}

/** Gathers what the sections refer to, and the conventions for the paths that the agent will write or review. */
export async function buildBrief(repo: Repo, task: string, sections: Section[], paths: string[]): Promise<string> {
  const diffs = sections.flatMap((section) => ('diff' in section ? section.diff : []));
  const [parts, changes] = await Promise.all([
    Promise.all(sections.map((section) => render(repo, section))),
    Promise.all(
      diffs.map(async ({ from, to, paths }) => paths ?? (await changedFiles(repo, from, to)).map(({ path }) => path)),
    ),
  ]);
  const conventions = conventionsFor(repo, [...paths, ...changes.flat()]);
  return [`Task: ${task}`, ...describeConventions(conventions), ...parts].filter(Boolean).join('\n\n');
}
