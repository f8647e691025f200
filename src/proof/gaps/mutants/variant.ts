import { excerpt } from '../../findings.ts';
import type { Splice } from '../../syntax/embedded.ts';
import { calledName, wordsIn } from '../../syntax/expressions.ts';
import type { Node } from '../../syntax/tree.ts';
import type { Mutant, Wrap } from '../types.ts';

/** A wrong version of one node, as an operator proposes it. */
export interface Variant extends Pick<Mutant, 'kind' | 'lesson' | 'mayBeEquivalent' | 'support' | 'removesUpTo'> {
  splice: Splice;
  /** The part that is put to the test, where the rest of the node may be old. */
  subject?: Node;
  /** What a person is shown in place of the splice's text, where the compiler needs more than that. */
  shown?: string;
  /** The whole diff, where the splice does not tell it. */
  diff?: string;
  /** Whether it only leaves out an early answer, which the code after that may give as well. */
  skipsAnswer?: boolean;
  /** Statements that must be reached too. Where one is not, that is the gap to report. */
  needs?: Node[];
  /** Wraps a node so that `HIT` is evaluated whenever this version would act differently. */
  differs?: Wrap;
  /** Wraps a node so that `HIT` is evaluated when it has the kind of value that this version is made for. */
  onlyIf?: Wrap;
}

/** What an operator may know beyond its own file's new text. */
export interface Surroundings {
  /** The lines that the change removed from the file. */
  removed: string;
  /** The source that declares the error types and enums that the changed lines use. */
  types: string;
}

export type Operator = (node: Node, surroundings: Surroundings) => Variant[];

export const OTHER_SIDE: Record<string, string> = { '<': '<=', '<=': '<', '>': '>=', '>=': '>' };

export const ARITHMETIC = /^([-+*/%]|\/\/|\*\*)$/;

/** The kinds of `${x}` and `{x}` in a text. */
export const IN_TEXT = /^(template_substitution|interpolation)$/;

export const CLOCK =
  /\b(Date\.now|performance\.now|time\.(time|monotonic|Now|Since)|datetime\.(utc)?now|Instant(::|\.)now|currentTimeMillis|nanoTime|random|elapsed)\(|new Date\(\)/;

/** For a value of a Rust enum, a value of another of its variants. */
export function otherVariant(node: Node, { types }: Surroundings): string | undefined {
  const [, type, name] = /^([A-Z]\w*)::([A-Z]\w*)(?:\s*[({][^]*[)}])?$/.exec(node.text) ?? [];
  const [, body = ''] = (type && new RegExp(`enum ${type} \\{([^]*?)\\n\\}`).exec(node.source.text + types)) || [];
  const others = [...body.matchAll(/^ {4}([A-Z]\w*)(\(.*\)| \{[^}]*\})?,?$/gm)].filter(([, other]) => other !== name);
  const [, other, held = ''] = others.find(([, , payload]) => !payload) ?? others[0] ?? [];
  const filled = held.startsWith('(')
    ? held.replace(/[^(),]+/g, 'Default::default()')
    : held.replace(/\/\/.*/g, '').replace(/: [^,}]+/g, ': Default::default()');
  return other && `${type}::${other}${filled.replace(/\s+/g, ' ')}`;
}

export const replace = ({ start, end }: Pick<Node, 'start' | 'end'>, text: string): Splice => ({ start, end, text });

/** Leaves an item out of its list, with the comma after it. */
export function withoutItem({ start, end, source }: Node): Splice {
  const comma = /^\s*,/.exec(source.text.slice(end, end + 40))?.[0].length ?? 0;
  return { start, end: end + comma, text: '' };
}

export const code = ({ text }: Pick<Node, 'text'>) => `\`${excerpt(text, 60)}\``;

export const spelling = ({ language }: Node) =>
  language === 'python'
    ? { and: 'and', or: 'or', true: 'True', false: 'False', nothing: 'None' }
    : { and: '&&', or: '||', true: 'true', false: 'false', nothing: 'undefined' };

export const isDynamic = ({ language }: Node) => language === 'js' || language === 'python';

/** In JavaScript or Python: a wrap that records a hit when the node's value, called `_v`, meets the condition. */
export const ifValue = ({ start, end, language }: Node, js: string, python: string): Wrap => ({
  start,
  end,
  open: language === 'js' ? `((_v) => (${js} && HIT, _v))(` : `(lambda _v: (${python} and HIT, _v)[1])(`,
  close: ')',
});

export const ifNumber = (node: Node) =>
  ifValue(node, "typeof _v === 'number'", '_v.__class__.__name__ in ("int", "float")');

const ONLY_READS =
  /^(len|size|length|abs|getTime|count|chars|charCodeAt|has|includes|[cC]ontains|indexOf|(starts|ends)_?[wW]ith|Has(Pre|Suf)fix)$/;

/** Whether an expression can be evaluated once more without any effect. */
export const isPure = (node: Node): boolean =>
  node
    .walk()
    .every((part) =>
      part.is('call')
        ? ONLY_READS.test(calledName(part))
        : !/await|yield|assignment|update|named_expression|macro|try_expression|new_/.test(part.kind) &&
          !part.text.startsWith('<-'),
    );

/** A call of another function with the same arguments. */
export function renamed(kind: Variant['kind'], call: Node, other: string): Variant {
  const name = calledName(call);
  const start = call.source.text.lastIndexOf(name, call.parts.at(-1)?.start);
  return {
    kind,
    splice: replace({ start, end: start + name.length }, other),
    lesson: `No test tells \`${name}\` from \`${other}\` here.`,
  };
}

/** What stands before `.name(…)` in a call of a method. */
export function receiverOf(call: Node): Node | undefined {
  if (call.language === 'java') return call.field('object');
  const callee = call.parts[0];
  return callee && /member_expression|attribute|selector_expression|field_expression/.test(callee.kind)
    ? callee.parts[0]
    : undefined;
}

/** The `store` in `this.store.add(x)`. */
export const objectOf = (call: Node) => wordsIn(receiverOf(call)?.text ?? '').at(-1);
