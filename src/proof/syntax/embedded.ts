import { bare } from './expressions.ts';
import { leadOf, nameOf } from './functions.ts';
import { rustTestItems } from './tests.ts';
import { type Node, parse } from './tree.ts';

export interface Splice {
  start: number;
  end: number;
  text: string;
}

export function spliced(text: string, splices: Splice[]): string {
  return splices
    .toSorted((a, b) => b.start - a.start)
    .reduce((whole, splice) => whole.slice(0, splice.start) + splice.text + whole.slice(splice.end), text);
}

function spanOf(nodes: Node[]): Splice {
  const [start, end] = [nodes[0]?.start ?? 0, nodes.at(-1)?.end ?? 0];
  return { start, end, text: nodes[0]?.source.text.slice(start, end) ?? '' };
}

function docOf(item: Node): Splice | undefined {
  if (item.language === 'python') {
    const first = item.field('body')?.parts[0];
    return first && bare(first).is('string') ? spanOf([first]) : undefined;
  }
  const lines = leadOf(item).filter(({ text }) => text.startsWith('///'));
  return lines.length > 0 ? spanOf(lines.toReversed()) : { start: item.start, end: item.start, text: '' };
}

/** Each function's documentation, by a name that is unique in the file. */
function docsIn(root: Node): Map<string, Splice | undefined> {
  const functions = root.walk((node) => !node.is('function')).filter((node) => node.is('function'));
  const owner = (node: Node) => node.ancestors.find((ancestor) => ancestor.is('class'))?.text.split('\n', 1)[0];
  return new Map(functions.map((node) => [`${owner(node)} ${nameOf(node)}`, docOf(node)]));
}

function exampleSplices(own: Node, donor: Node): Splice[] {
  const hasExamples = (text: string) => /```|>>>/.test(text);
  if (!hasExamples(donor.text)) return [];
  const given = docsIn(donor);
  const examplesOf = (text: string) => text.slice(Math.max(0, text.search(/```|>>>/)));
  return [...docsIn(own)].flatMap(([name, doc]) => {
    const text = given.get(name)?.text ?? '';
    return doc && hasExamples(text) && examplesOf(text) !== examplesOf(doc.text) ? { ...doc, text } : [];
  });
}

/** A source file with the tests of another version of it: Rust's test modules, and examples in documentation. */
export function withTestsOf(path: string, ownText: string, donorText: string): string {
  const [own, donor] = [parse(path, ownText), parse(path, donorText)];
  const [held = [], given = []] = path.endsWith('.rs')
    ? [own, donor].map((root) => rustTestItems(root).map(spanOf))
    : [];
  const joined = (spans: Splice[]) => spans.map(({ text }) => `\n${text}\n`).join('');
  const isFree = (splice: Splice) => !held.some(({ start, end }) => start <= splice.end && splice.start <= end);
  const examples = exampleSplices(own, donor).filter(isFree);
  if (joined(held) === joined(given)) return spliced(ownText, examples);
  return spliced(ownText, [...examples, ...held.map((span) => ({ ...span, text: '' }))]) + joined(given);
}
