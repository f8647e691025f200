import { bareCode } from './source.ts';

/** A run of lines, by index. `to` is the last of them. */
export interface Span {
  from: number;
  to: number;
}

export const BY_INDENTATION = /\.(pyi?|rb|exs?|lua|jl|nim|cr|fs|hs|coffee)$/i;
export const DECORATOR = /^\s*(@|#?\[)/;

/** The blocks of a source file, in any language, going by its brackets and indentation. */
export function outlineOf(path: string, text: string) {
  const lines = text.split(/\r?\n/);
  const bare = bareCode(path, text).split(/\r?\n/);
  const depthOf = (index: number) => bare[index]?.search(/\S/) ?? -1;

  /** A title on a line of its own, or after a table of cases, belongs to the call that opens above it. */
  function opener(index: number): number {
    const line = bare[index] ?? '';
    if (!/^\s*["'`)\]}]/.test(line)) return index;
    const depth = depthOf(index) - (/^\s*["'`]/.test(line) ? 1 : 0);
    let above = index - 1;
    while (above > 0 && (depthOf(above) < 0 || depthOf(above) > depth)) above--;
    return Math.max(above, 0);
  }

  function withDecorators(index: number): number {
    let first = index;
    while (first > 0 && DECORATOR.test(bare[opener(first - 1)] ?? '')) first = opener(first - 1);
    return first;
  }

  /** From a declaration to where the indentation comes back. Its decorators are part of it, as they may hold its cases. */
  function blockAt(at: number): Span {
    const depth = depthOf(opener(at));
    const from = /\b(def|fn|void|fun|Task) /.test(bare[at] ?? '') ? withDecorators(opener(at)) : opener(at);
    let [to, open] = [from, 0];
    for (let index = from; index < bare.length; index++) {
      const [line = '', here] = [bare[index], depthOf(index)];
      if (here < 0) continue;
      const goesOn = index <= at || open > 0 || here > depth || bare[to]?.endsWith('\\');
      if (!goesOn && (here < depth || !/^\s*(\{|end\b)/.test(line))) break;
      open += (line.match(/[([{]/g)?.length ?? 0) - (line.match(/[)\]}]/g)?.length ?? 0);
      to = index;
    }
    return { from, to };
  }

  /** For each line, the lines that open the block it starts in. */
  const parents: (Span | undefined)[] = [];
  const open: (Span & { bracket?: string })[] = [];
  const isIndented = BY_INDENTATION.test(path);
  for (const [index, line] of bare.entries()) {
    if (isIndented && depthOf(index) >= 0) {
      const from = opener(index);
      while (open.length > 0 && depthOf(open.at(-1)?.from ?? 0) >= depthOf(from)) open.pop();
      parents[index] = open.at(-1);
      open.push({ from, to: index });
      continue;
    }
    parents[index] = open.at(-1);
    for (const bracket of line.match(/[()[\]{}]/g) ?? []) {
      if (')]}'.includes(bracket)) open.pop();
      else {
        // A callback belongs to the call that it is passed to, and a brace on a line of its own to the line above.
        const call = open.at(-1)?.bracket === '(' ? open.at(-1) : undefined;
        const from = call?.from ?? opener(line.trim() === '{' ? Math.max(index - 1, 0) : index);
        open.push({ bracket, from, to: index });
      }
    }
  }

  /** The heads of the blocks around a line, from the innermost out. */
  function headsAround(index: number): Span[] {
    const heads: Span[] = [];
    for (let head = parents[index]; head && head.from < (heads.at(-1)?.from ?? index); head = parents[head.from])
      heads.push(head);
    return heads;
  }

  return {
    lines,
    bare,
    opener,
    withDecorators,
    blockAt,
    headsAround,
    textOf: ({ from, to }: Span) => lines.slice(from, to + 1).join('\n'),
    codeOf: ({ from, to }: Span) => bare.slice(from, to + 1).join('\n'),
  };
}

export type Outline = ReturnType<typeof outlineOf>;
