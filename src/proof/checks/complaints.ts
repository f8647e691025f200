import type { Repo } from '../../lib/repo.ts';
import { readFiles, type Tree } from '../change/trees.ts';
import { groupBy } from '../../lib/group-by.ts';

/** One thing that a failed check printed, in a form that stays the same when lines move. */
export interface Complaint {
  /** As it was printed. */
  text: string;
  message: string;
  /** Empty where it names no file of the project. */
  file: string;
  /** The line that it points at, or the version of the whole file where it points at none. */
  source: string;
  line?: number;
}

export const keyOf = ({ message, file, source }: Complaint): string => [message, file, source].join('\0');

export const SOUNDS_BAD = /error|fail|warn|exception|panic|fatal|traceback|not ok|would reformat|[✖✗×✘]/i;
/** Source that a tool quotes around a complaint, which changes with its neighbours. */
const CODE_FRAME = /^\s*(>?\s*\d*\s*\d*\s*[|│┃]|\d+ {1,2}\S.*[;{(,]$|[~^\s]+$)/;
const PATH = /[\w@.][\w@./[\]+-]*/g;
const PLACE = /^(?::\[?|\(|",? line | line )(\d+)(?:[:,]\d+)*/;
/** ESLint's style: a place with no file, under a line that is only the file. */
const PLACE_ALONE = /^\s+(\d+):\d+\s/;
/** The style of rustc and ruff: a place with no message, under the message. */
const POINTER = /^\s*(-->|[╭┌,][─-]+\[?)/;
const TOTAL = /\b(\d+) (?:error|problem|issue|offen[cs]e|violation|fail)/gi;

const withoutNumbers = (text: string) =>
  text
    .replace(/(?<![a-z])\d[\d.]*( ?m?s\b)?/gi, '#')
    .replace(/[\s━─]+/g, ' ')
    .trim();

/** The sum of the counts of errors that an output states. */
export const statedTotal = (lines: string[]): number =>
  lines.flatMap((line) => [...line.matchAll(TOTAL)]).reduce((sum, [, count]) => sum + Number(count), 0);

/** The lines of any tool's output that name a file of the project, or that sound like a failure. */
export async function complaintsIn(repo: Repo, tree: Tree, output: string[]): Promise<Complaint[]> {
  const byName = groupBy(tree.entries.keys(), (path) => path.replace(/^.*\//, ''));
  function fileIn(line: string) {
    for (const { 0: word, index } of line.matchAll(PATH)) {
      const path = word.replace(/^\.\/|\.$/g, '');
      // A tool that runs in a subfolder names its files from there.
      const file = tree.entries.has(path)
        ? path
        : byName.get(path.replace(/^.*\//, ''))?.find((each) => each.endsWith(`/${path}`));
      if (file && /[./]/.test(path))
        return { file, before: line.slice(0, index), after: line.slice(index + word.length) };
    }
    return undefined;
  }

  const found: { text: string; message: string; file: string; line?: number }[] = [];
  let heading = '';
  const lines = output.filter((line) => line.trim() && !CODE_FRAME.test(line));
  for (const [index, text] of lines.entries()) {
    const [named, alone] = [fileIn(text), heading && PLACE_ALONE.exec(text)];
    if (alone) found.push({ text: `${heading} ${text.trim()}`, message: text, file: heading, line: Number(alone[1]) });
    else if (named && !(named.before + named.after).trim() && PLACE_ALONE.test(lines[index + 1] ?? ''))
      heading = named.file;
    else if (named) {
      const above = POINTER.test(text) ? `${lines[index - 1]} ` : '';
      const line = Number(PLACE.exec(named.after)?.[1]) || undefined;
      found.push({ text: above + text, message: above + named.before + named.after, file: named.file, line });
    } else if (SOUNDS_BAD.test(text) && !/\/_logs\//.test(text) && statedTotal([text]) === 0)
      found.push({ text, message: text, file: '' });
  }

  const texts = await readFiles(repo, tree, [...new Set(found.flatMap(({ file, line }) => (line ? file : [])))]);
  const sources = new Map([...texts].map(([file, text]) => [file, text.split('\n')]));
  return found.map(({ text, message, file, line }) => ({
    text: text.trim(),
    message: withoutNumbers(message),
    file,
    source: (line ? sources.get(file)?.[line - 1]?.trim() : tree.entries.get(file)?.id) ?? '',
    line,
  }));
}

/** Those of `items` that `others` has no match for. Each of `others` matches once. */
export function without<T>(items: T[], others: T[], key: (item: T) => string): T[] {
  const left = groupBy(others, key);
  return items.filter((item) => left.get(key(item))?.pop() === undefined);
}
