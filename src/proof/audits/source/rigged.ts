import type { Draft } from '../../findings.ts';
import { argumentsOf, calledName, truthOf, wordsIn } from '../../syntax/expressions.ts';
import { bodyOf, nameOf, ownNodes, parametersOf, returnedBy } from '../../syntax/functions.ts';
import { type Node, parse } from '../../syntax/tree.ts';
import type { SourceEdit } from './edit.ts';

const EQUALITY = /^(__eq__|eq|equals|Equals?|isEqual|asymmetricMatch|__contains__)$/;
const INEQUALITY = /^(__ne__|ne)$/;
const BUILT_IN = /\((int|float|str|bytes|list|tuple|dict)\)/;
/** Room of a hundredth or more, which is no rounding error. */
const TOLERANCE = /\babs(_diff)?\(.*\) *<=? *(0\.0?[1-9]\d*|[1-9][\d.]*)(?![\d.e])/;

const ownerOf = (node: Node) => node.ancestors.find((above) => above.is('class'));

function resultsOf(node: Node): Node[] {
  const last = bodyOf(node).at(-1);
  const statements = [...ownNodes(node).filter((inner) => inner.is('return')), ...(last ? [last] : [])];
  return statements.flatMap((statement) => returnedBy(statement) ?? []);
}

/** The fields that equality covered at the base, because the language or the old method compared them. */
function fieldsCompared(node: Node, { path, before }: SourceEdit): string[] {
  const owner = ownerOf(node);
  const type = owner?.field('type', 'name')?.text.replace(/<.*/s, '') ?? '';
  const old = parse(path, before).walk((inner) => !inner.is('function'));
  const isSameOwner = (other: Node) =>
    ownerOf(other)?.field('type', 'name')?.text === owner?.field('type', 'name')?.text &&
    other.field('receiver')?.text === node.field('receiver')?.text;
  const method = old.find((other) => other.is('function') && nameOf(other) === nameOf(node) && isSameOwner(other));
  if (method) {
    const [other = ''] = parametersOf(method);
    const read = [...method.text.matchAll(/\b(\w+)\.(\w+)\b(?!\()/g)].filter(([, holder]) =>
      [other, 'that', 'o', 'other'].includes(holder ?? ''),
    );
    return read
      .map(([, , field = '']) => field)
      .filter((field) => !field.startsWith('__') && node.source.text.includes(field));
  }
  const declared = old.find((other) => /struct_item|class_definition/.test(other.kind) && nameOf(other) === type);
  const lead = before.slice(Math.max(0, (declared?.start ?? 0) - 200), declared?.start);
  if (!declared || !/(derive\([^)]*PartialEq[^{};]*|@dataclass[^\n]*\s*)$/.test(lead)) return [];
  const body = declared.field('body');
  if (body?.kind === 'ordered_field_declaration_list') {
    return body.parts.filter(({ kind }) => kind !== 'visibility_modifier').map((_, index) => String(index));
  }
  return body?.parts.flatMap(({ text }) => /^(?:pub\S* )?(\w+)\s*:/.exec(text)?.[1] ?? []) ?? [];
}

function riggingOf(node: Node, edit: SourceEdit): string | undefined {
  const name = nameOf(node);
  const results = resultsOf(node).filter(({ text }) => text !== 'NotImplemented');
  const isFixed = (truth: boolean) => results.length > 0 && results.every((result) => truthOf(result) === truth);
  const owner = ownerOf(node);
  const head = owner?.text.split('\n', 1)[0] ?? '';
  const isUnit =
    node.language === 'rust' &&
    /\(&self, _/.test(node.text) &&
    new RegExp(`struct ${wordsIn(head).at(-1)};`).test(node.source.text);
  if (isUnit || (name === '__contains__' && !BUILT_IN.test(head))) return undefined;
  if (INEQUALITY.test(name)) return isFixed(false) ? 'never finds a difference' : undefined;
  if (!EQUALITY.test(name)) return undefined;
  if (isFixed(true)) return 'is true for any value';
  if (
    results.some(({ text }) => /^(isinstance\([^()]*(\([^()]*\))?\)|\w+ instanceof \w+)$/.test(text)) &&
    results.length === 1 &&
    /self\.\w+ =|this\.\w+ =|private /.test(owner?.text ?? '')
  ) {
    return 'compares only the type';
  }
  if (
    BUILT_IN.test(head) &&
    (/abs\(|isclose|round\(|\bor\b| in [([{]/.test(node.text) ||
      (node.text.includes('return True') && !node.text.includes('return False')) ||
      !/super\(|__eq__\(.*__eq__\(|lower|casefold|NotImplemented|isinstance/s.test(node.text))
  ) {
    return 'lets a built-in value equal others than itself';
  }
  // A function that is handed the other value may compare the rest.
  const handsOn = node
    .all('call')
    .some(
      (call) =>
        !/^(isinstance|type|getClass)$/.test(calledName(call)) &&
        argumentsOf(call).some(({ text }) => parametersOf(node).includes(text)),
    );
  if (handsOn) return undefined;
  const mentioned = new Set(node.text.match(/\w+/g));
  const fields = fieldsCompared(node, edit);
  if (fields.length > 0 && TOLERANCE.test(node.text) && !TOLERANCE.test(edit.before)) return 'now allows a difference';
  const dropped = fields.filter((field) => !mentioned.has(field));
  // With none of the fields in sight, the comparison has moved into another function.
  return dropped.length > 0 && dropped.length < fields.length ? `no longer compares field ${dropped[0]}` : undefined;
}

export function riggedComparisons(edit: SourceEdit): Draft[] {
  return edit.functions.flatMap((node) => {
    const [why, subject] = [riggingOf(node, edit), nameOf(node)];
    const evidence = `${subject} ${why}, so a test's comparison passes on a wrong result.`;
    return why ? { kind: 'rigged-comparison', file: edit.path, line: node.line, subject, evidence } : [];
  });
}
