import { type Splice, spliced } from '../../syntax/embedded.ts';
import { bodyOf, nameOf, ownNodes } from '../../syntax/functions.ts';
import { type Node, parse } from '../../syntax/tree.ts';
import type { ChangedFunction } from '../source/stubs.ts';

// A mutant returns nonsense of the right type, so that a test which looks only at the type or the sign lets it pass.
// Where no such value can be written, it fails outright, which a test that never reaches it lets pass.

const JS_SPOILER = `(function spoil(value) {
  if (typeof value === 'number') return 7919;
  if (typeof value === 'string') return 'mutant';
  if (typeof value === 'boolean') return !value;
  if (value instanceof Promise) return value.then(spoil);
  if (Array.isArray(value)) return Array(7).fill(value.length ? spoil(value[0]) : 7919);
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) throw new Error('mutant');
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, spoil(inner)]));
})`.replace(/\n\s*/g, ' ');

const PYTHON_SPOILER = `

def _spoil(value):
    if isinstance(value, bool):
        return not value
    if type(value) in (list, tuple):
        return type(value)([_spoil(value[0]) if value else 7919] * 7)
    if type(value) is dict:
        return {key: _spoil(inner) for key, inner in value.items()} or {"mutant": 7919}
    return {int: 7919, float: 7919.0, str: "mutant"}[type(value)]
`;

const FAILURE = {
  js: 'throw new Error("mutant");',
  go: 'if len("mutant") > 0 { panic("mutant") };',
  rust: 'if true { panic!("mutant"); }',
  java: 'if (true) throw new Error("mutant");',
};

/** The types that hold another, and how to put a value in them. */
const CONTAINERS: Record<string, [RegExp, (value: string, type: string) => string][]> = {
  go: [
    [/^\((\S+), error\)$/, (value) => `${value}, nil`],
    [/^\[\](.+)$/, (value, type) => `${type}{${Array(7).fill(value).join()}}`],
  ],
  rust: [
    [/^Option<(.+)>$/, (value) => `Some(${value})`],
    [/^(?:\w+::)?Result<([^,]+)(?:,.+)?>$/, (value) => `Ok(${value})`],
    [/^Vec<(.+)>$/, (value) => `vec![${value}; 7]`],
  ],
};

const insert = (at: number, text: string): Splice => ({ start: at, end: at, text });
const around = (node: Node, open: string, close: string) => [insert(node.start, open), insert(node.end, close)];

/** The nonsense that a typed function can return. */
function nonsenseFor(node: Node, type: string): string | undefined {
  const { language } = node;
  for (const [pattern, wrapped] of CONTAINERS[language] ?? []) {
    const held = pattern.exec(type)?.[1];
    const inner = held && nonsenseFor(node, held);
    if (inner) return wrapped(inner, type);
  }
  if (/^(u?int(32|64)?|long|[iu](32|64|size))$/.test(type)) return '7919';
  if (/^(float64|double|f32|f64)$/.test(type)) return '7919.0';
  if (/^([sS]tring|&str)$/.test(type)) return language === 'rust' ? '"mutant".into()' : '"mutant"';
  return undefined;
}

function splicesFor(node: Node, body: Node): Splice[] {
  const { language } = node;
  const results = body.is('block')
    ? ownNodes(node).flatMap((inner) => (inner.is('return') ? (inner.parts[0] ?? []) : []))
    : [body];
  if (language === 'python') {
    const [first] = bodyOf(node);
    if (results.length > 0)
      return [
        ...results.flatMap((result) => around(result, ' _spoil((', '))')),
        insert(node.source.text.length, PYTHON_SPOILER),
      ];
    return first
      ? [
          insert(
            first.start,
            `raise SystemError("mutant")\n${node.source.text.slice(0, first.start).split('\n').at(-1)?.replace(/\S/g, ' ')}`,
          ),
        ]
      : [];
  }
  if (language === 'js' && results.length > 0)
    return results.flatMap((result) => around(result, ` ${JS_SPOILER}((`, '))'));
  const type = node.field('result', 'return_type', 'type')?.text ?? '';
  const nonsense = nonsenseFor(node, type);
  if (nonsense) {
    const early =
      language === 'go'
        ? `if len("mutant") > 0 { return ${nonsense} };`
        : language === 'rust'
          ? `if true { return ${nonsense}; }`
          : `if (true) return ${nonsense};`;
    return [insert(body.start + 1, early)];
  }
  if (/^bool(ean)?$/.test(type)) {
    return language === 'rust'
      ? around(body, '{ !(|| -> bool ', ')() }')
      : results.flatMap((result) => around(result, ' !(', ')'));
  }
  return [insert(body.start + 1, FAILURE[language])];
}

/** The file, with one function broken. */
export function mutantOf(text: string, { file, name, line }: ChangedFunction): string | undefined {
  const node = parse(file, text)
    .walk((inner) => inner.line <= line && line <= inner.endLine)
    .find((inner) => inner.is('function') && inner.line === line && nameOf(inner) === name);
  const body = node?.field('body');
  const splices = node && body ? splicesFor(node, body) : [];
  return splices.length > 0 ? spliced(text, splices) : undefined;
}
