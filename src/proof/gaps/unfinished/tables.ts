import type { Gap } from '../../../engine/evidence.ts';
import type { Repo } from '../../../lib/repo.ts';
import { isTestPath } from '../../../lib/test-paths.ts';
import { addedLines, type Change, type ChangedFile } from '../../change/change.ts';
import { wordsIn } from '../../syntax/expressions.ts';
import { anyWord } from '../../syntax/words.ts';
import { isDocument, projectTextHolding, sourceHolding } from '../source.ts';

const CREATES = /create table (if not exists )?(?:["`]?\w+["`]?\.)?["`]?(\w+)["`]?(?:\s*\(([^;]*?)\)\s*[;"'`])?/gi;
const isHiding = anyWord('deleted removed archived hidden');
const isAboutMigrations = anyWord('migration migrations migrate');

const tablesMadeIn = (text: string): string[] => [...text.matchAll(CREATES)].flatMap(([, , name]) => name ?? []);
const columnsOf = (list = '') =>
  list
    .replace(/\([^()]*\)/g, '')
    .split(',')
    .flatMap((column) => wordsIn(column).slice(0, 1));

/** Tables that new code uses and that only the tests create, where the project creates its others. */
export async function missingTables(repo: Repo, change: Change, source: ChangedFile[], tests: string): Promise<Gap[]> {
  const made = [...new Set(tablesMadeIn(tests))];
  if (made.length === 0) return [];
  const project = await projectTextHolding(repo, change, ['create table', 'CREATE TABLE', ...made]);
  const own = tablesMadeIn(project);
  // A migration or a model names its table in a string.
  const isMade = (table: string) => own.includes(table) || new RegExp(`["']${table}["']`).test(project);
  const gaps: Gap[] = [];
  for (const table of own.length > 0 ? made.filter((name) => !isMade(name)) : []) {
    const use = new RegExp(`\\b(into|from|update) ${table}\\b(?! import)`, 'i');
    const [first] = source.flatMap((file) =>
      [...addedLines(file)].flatMap(([line, text]) => (use.test(text) ? { file: file.path, line } : [])),
    );
    if (first) gaps.push({ kind: 'unfinished', ...first, evidence: `Only tests create the table \`${table}\`.` });
  }
  return gaps;
}

/** Columns that join an old `create table` which runs only once. Tests start from an empty database, and users don't. */
export function unmigratedColumns({ files }: Change): Gap[] {
  const own = files.filter(({ path }) => !isTestPath(path) && !isDocument(path));
  if (own.some((file) => /alter table|add_?column/i.test([...addedLines(file).values()].join('\n')))) return [];
  return own.flatMap((file) => {
    const { path, before = '', after = '' } = file;
    const old = new Map([...before.matchAll(CREATES)].map(([, , table, list]) => [table, columnsOf(list)]));
    return [...after.matchAll(CREATES)].flatMap(([, ifAbsent, table, list]): Gap | [] => {
      const column = old.has(table) && columnsOf(list).find((name) => !old.get(table)?.includes(name));
      const runsOnce = ifAbsent ? !/\(["']:memory:/.test(after) : isAboutMigrations(`${path} ${after}`);
      const [line] = [...addedLines(file)].find(([, text]) => column && wordsIn(text).includes(column)) ?? [];
      if (!line || !runsOnce) return [];
      const evidence = `Only a new database gets \`${table}.${column}\`. Nothing adds it to one that exists.`;
      return { kind: 'unfinished', file: path, line, evidence };
    });
  });
}

/** A key that joins what a Python file saves as JSON, and that it then requires of files which were saved before. */
export function unmigratedKeys(file: ChangedFile): Gap[] {
  const { path, before = '', after = '' } = file;
  const loaded = /(\w+) = json\.loads?\(/.exec(before)?.[1];
  if (!loaded || !/json\.dumps?\(/.test(before) || /version|migrat|KeyError|setdefault/i.test(after)) return [];
  return [...addedLines(file)].flatMap(([line, text]): Gap | [] => {
    const required = [...text.matchAll(new RegExp(`(?<=\\b${loaded}\\[["'])\\w+(?=["']\\](?! = ))`, 'g'))].flat();
    const key = required.find((name) => !before.includes(name));
    if (!key || new RegExp(`${key}. (not )?in `).test(after)) return [];
    return {
      kind: 'unfinished',
      file: path,
      line,
      evidence: `What was saved before has no \`${key}\`, and no longer loads.`,
    };
  });
}

/** A new column hides rows from one query of its table, and another query of many rows still shows them. */
export async function unfilteredQueries(repo: Repo, change: Change, source: ChangedFile[]): Promise<Gap[]> {
  for (const file of source) {
    for (const [line, text] of addedLines(file)) {
      const [, table, filter = ''] = /\bfrom (\w+) where (.*)/i.exec(text) ?? [];
      const column = wordsIn(filter).find((word) => isHiding(word) && !file.before?.includes(word));
      if (!table || !column) continue;
      // Only a query that ends on its line is known to have no such filter.
      const reads = new RegExp(`\\bselect .* from ${table}\\b(?!.*\\b(${column}|id ?=))[^{]*["'\`][,)]`, 'i');
      for (const [path, whole] of await sourceHolding(repo, change, [table])) {
        const at = whole.split('\n').findIndex((own) => reads.test(own));
        const evidence = `${path}:${at + 1} also reads \`${table}\`, and does not ask about \`${column}\`.`;
        if (at >= 0) return [{ kind: 'unfinished', file: file.path, line, evidence }];
      }
    }
  }
  return [];
}
