import { calledName } from '../../syntax/expressions.ts';
import { code, type Operator, renamed, replace, type Variant } from './variant.ts';

/** A pattern for a whole text, which also takes a text with more before or after it. */
export const anchors: Operator = (node) => {
  if (node.language === 'python' && node.is('call') && calledName(node) === 'fullmatch')
    return [{ ...renamed('condition', node, 'match'), lesson: 'No test has a text with more after a match.' }];
  const call = node.parent?.parent;
  const isPattern =
    node.kind === 'regex' || (node.is('string') && call?.is('call') && /^(re|regexp)\./.test(call.text));
  const [, lead, body] = (isPattern && /^(r?["'`/])\^(.+)(?<!\\)\$["'`/]\w*$/.exec(node.text)) || [];
  if (!lead || !body) return [];
  const without = (at: number, side: string): Variant => ({
    kind: 'condition',
    splice: replace({ start: node.start + at, end: node.start + at + 1 }, ''),
    lesson: `No test has a text with more ${side} a match of ${code(node)}.`,
  });
  // Python's `match` starts at the beginning anyway, and a wildcard takes whatever is there.
  const [start, end] = [without(lead.length, 'before'), without(lead.length + body.length + 1, 'after')];
  const isFull = node.source.text.includes('fullmatch(');
  return [
    ...(/\.[*+]\)?$/.test(body) || isFull ? [] : [end]),
    ...(/^\(?\.[*+]/.test(body) || node.language === 'python' ? [] : [start]),
  ];
};

/** One of the few marks that a pattern such as `/[",\n]/` looks for. */
export const marks: Operator = (node) => {
  const isPattern =
    node.kind === 'regex' || (node.is('string') && /^re\.\w+\(r?["']\[/.test(node.parent?.parent?.text ?? ''));
  const [, lead = '', listed = ''] =
    (isPattern && /^(r?["'/]\[)((?:\\\W|\\[nrt]|[^\w\\\]^-]){2,4})\]\+?["'/]\w*$/.exec(node.text)) || [];
  return [...listed.matchAll(/\\?./g)].map(({ 0: mark, index }) => {
    const start = node.start + lead.length + index;
    return {
      kind: 'condition',
      splice: replace({ start, end: start + mark.length }, ''),
      lesson: `No test needs the \`${mark}\` in this pattern.`,
    };
  });
};
