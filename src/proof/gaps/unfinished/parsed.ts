import { type Node, parse as parseAnew } from '../../syntax/tree.ts';

// The searches for unfinished work all read the same few files, and parsing is most of their time.

const known = new Map<string, Node>();

export function parse(path: string, text: string): Node {
  const key = `${path}\0${text}`;
  const root = known.get(key) ?? parseAnew(path, text);
  known.set(key, root);
  return root;
}

export const forgetParsed = () => known.clear();
