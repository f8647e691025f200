import { argumentsOf, calledName, truthOf } from '../../syntax/expressions.ts';
import { bodyOf, nameOf, ownNodes, parametersOf, returnedBy } from '../../syntax/functions.ts';
import { type Node, parse } from '../../syntax/tree.ts';
import type { Edit } from '../reading.ts';

const EQUALITY = /^(__eq__|eq|equals|Equals?|isEqual|asymmetricMatch|__contains__|(__ne__|ne))$/;
const ONLY_TYPE = /^(isinstance\([^()]*(\([^()]*\))?\)|\w+ instanceof \w+)$/;
/** What the equality of a subclass of `int` or `str` holds when it is loose, and when it is sound. */
const LOOSE = /abs\(|isclose|round\(|\bor\b| in [([{]|^(?!.*return False).*return True/s;
const SOUND = /super\(|__eq__\(.*__eq__\(|lower|casefold|NotImplemented|isinstance/s;
/** Room of a hundredth or more, which is no rounding error. */
const TOLERANCE = /\babs(_diff)?\(.*\) *<=? *(0\.0?[1-9]\d*|[1-9][\d.]*)(?![\d.e])/;

const ownerOf = (node: Node) => node.ancestors.find((above) => above.is('class'));
const typeOf = (node: Node) =>
  (ownerOf(node)?.field('type', 'name') ?? node.field('receiver'))?.text.replace(/<.*/s, '');

/** The fields that equality covered at the base, because the language or the old method compared them. */
function fieldsCompared(node: Node, { path, before }: Edit): string[] {
  const old = parse(path, before).walk((inner) => !inner.is('function'));
  const method = old.find(
    (other) => other.is('function') && nameOf(other) === nameOf(node) && typeOf(other) === typeOf(node),
  );
  const read = method?.text.matchAll(
    new RegExp(`\\b(?:${['that', 'o', 'other', ...parametersOf(method)].join('|')})\\.(?!__)(\\w+)\\b(?!\\()`, 'g'),
  );
  if (read) return [...read].flatMap(([, field = '']) => (node.source.text.includes(field) ? field : []));
  const declared = old.find(
    (other) => /struct_item|class_definition/.test(other.kind) && nameOf(other) === typeOf(node),
  );
  const isDerived = /(derive\([^)]*PartialEq[^{};]*|@dataclass[^\n]*\s*)$/.test(
    before.slice(0, declared?.start).slice(-200),
  );
  const body = isDerived ? declared?.field('body') : undefined;
  const fields = body?.parts.filter(({ kind }) => kind !== 'visibility_modifier') ?? [];
  if (body?.kind === 'ordered_field_declaration_list') return fields.map((_, index) => String(index));
  return fields.flatMap(({ text }) => /^(?:pub\S* )?(\w+)\s*:/.exec(text)?.[1] ?? []);
}

/** How a method of equality accepts values that differ. */
export function looseness(node: Node, edit: Edit): string | false {
  const [, name, isInequality] = EQUALITY.exec(nameOf(node)) ?? [];
  const owner = (name && ownerOf(node)?.text) || '';
  const isBuiltIn = /^.*\((int|float|str|bytes|list|tuple|dict)\)/.test(owner);
  if (!name || node.source.text.includes(`struct ${typeOf(node)};`) || (name === '__contains__' && !isBuiltIn))
    return false;
  const exits = new Set([...ownNodes(node).filter((inner) => inner.is('return')), ...bodyOf(node).slice(-1)]);
  const results = [...exits].flatMap((exit) => returnedBy(exit) ?? []).filter(({ text }) => text !== 'NotImplemented');
  const always = (holds: (result: Node) => boolean) => results.length > 0 && results.every(holds);
  if (always((result) => truthOf(result) === !isInequality)) return 'never finds a difference';
  if (isInequality) return false;
  if (always(({ text }) => ONLY_TYPE.test(text)) && /(self|this)\.\w+ =|private /.test(owner))
    return 'compares only the type';
  if (isBuiltIn && (LOOSE.test(node.text) || !SOUND.test(node.text)))
    return 'lets a built-in value equal others than itself';
  // A function that is handed the other value may compare the rest.
  const handedOn = node
    .all('call')
    .flatMap((call) => (/^(isinstance|type)$/.test(calledName(call)) ? [] : argumentsOf(call)));
  const fields = handedOn.some(({ text }) => parametersOf(node).includes(text)) ? [] : fieldsCompared(node, edit);
  if (fields.length > 0 && TOLERANCE.test(node.text) && !TOLERANCE.test(edit.before)) return 'now allows a difference';
  const dropped = fields.filter((field) => !node.text.split(/\W+/).includes(field));
  // With none of the fields in sight, the comparison has moved into another function.
  return dropped.length > 0 && dropped.length < fields.length && `no longer compares field ${dropped[0]}`;
}
