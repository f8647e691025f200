import { common, createLowlight } from 'lowlight';
import type { DiffFile, DiffLine } from './diff.ts';

/** Highlighting blocks the process, which also drives runs. Files past this much text in all stay plain. */
const MOST_CHARACTERS = 300_000;
const LONGEST_LINE = 500;

const lowlight = createLowlight(common);
lowlight.registerAlias({ xml: ['vue', 'svelte'] });

type Node = ReturnType<typeof lowlight.highlight>['children'][number];
type Pieces = NonNullable<DiffLine['pieces']>;

function piecesOf(nodes: Node[], syntax?: string): Pieces {
  return nodes.flatMap((node): Pieces => {
    if (node.type === 'text') return [[node.value, syntax]];
    return node.type === 'element'
      ? piecesOf(node.children, /hljs-([\w-]+)/.exec(String(node.properties.className))?.[1] ?? syntax)
      : [];
  });
}

/** Highlights lines as one text, so that a comment or a string may span several. */
function paint(language: string, lines: DiffLine[]): void {
  const rows: Pieces[] = [[]];
  const { children } = lowlight.highlight(language, lines.map(({ text }) => text).join('\n'));
  for (const [text, syntax] of piecesOf(children))
    for (const [index, part] of text.split('\n').entries()) {
      if (index > 0) rows.push([]);
      if (part) rows.at(-1)?.push(syntax ? [part, syntax] : [part]);
    }
  for (const [index, line] of lines.entries()) line.pieces = rows[index];
}

export function highlighted(files: DiffFile[]): DiffFile[] {
  let room = MOST_CHARACTERS;
  for (const { path, lines } of files) {
    const language = /[^./]*$/.exec(path)?.[0].toLowerCase() ?? '';
    const size = lines.reduce((sum, { text }) => sum + (text.length > LONGEST_LINE ? Infinity : text.length), 0);
    if (size > room || !lowlight.registered(language)) continue;
    room -= size;
    const hunks: DiffLine[][] = [];
    for (const line of lines) {
      if (line.kind === 'hunk') hunks.push([]);
      else hunks.at(-1)?.push(line);
    }
    for (const hunk of hunks)
      for (const otherSide of ['added', 'removed'])
        paint(
          language,
          hunk.filter(({ kind }) => kind !== otherSide),
        );
  }
  return files;
}
