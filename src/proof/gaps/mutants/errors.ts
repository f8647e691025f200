import { argumentsOf, calledName, valueOf, wordsIn } from '../../syntax/expressions.ts';
import type { Node } from '../../syntax/tree.ts';
import { JAVA_HELPER } from '../probes.ts';
import { promisesToWrap } from '../unimportant.ts';
import { code, type Operator, otherVariant, replace, type Surroundings, type Variant } from './variant.ts';

const GENERAL_ERROR: Record<string, string | undefined> = {
  js: 'Error',
  python: 'Exception',
  java: 'RuntimeException',
};
const BUILT_IN_ERROR =
  /^((Type|Range|Syntax|URI|Value|Key|Index|Runtime|Attribute|Lookup|OS)Error|Illegal(Argument|State)Exception)$/;

/** The types whose declarations the wrong versions of this code are made from: errors, and Rust's enums. */
export const typesUsedIn = (text: string): string[] =>
  [...text.matchAll(/\b(?:raise|new) (?:\w+\.)*([A-Z]\w*)|\b([A-Z]\w*)::[A-Z]/g)].flatMap(
    ([, made, enumName]) => made ?? enumName ?? [],
  );

const mixedUp = (target: Node, told: Node, text: string, shown?: string): Variant[] => [
  {
    kind: 'error-type',
    splice: replace(target, text),
    shown,
    lesson: `No test tells ${code(told)} from another error.`,
  },
];

function inGo(node: Node): Variant[] {
  if (node.is('string') && node.text.includes('%w') && promisesToWrap(node)) {
    const splice = replace(node, node.text.replaceAll('%w', '%v'));
    return [{ kind: 'error-type', splice, lesson: 'No test looks for the cause inside this error.' }];
  }
  const holder = node.parent?.kind === 'expression_list' ? node.parent.parent : node.parent;
  const isReturned = holder?.is('return') || (holder?.parent?.is('call') && calledName(holder.parent) === 'Errorf');
  const isSpecial = /^(\w+\.)?[eE]rr[A-Z]\w*$|^&?[\w.]*Error\{/.test(node.text);
  const lastResult = node.ancestors.find((above) => above.is('function'))?.field('result')?.text ?? '';
  return isReturned && isSpecial && /\berror\)?$/.test(lastResult)
    ? mixedUp(node, node, `error(struct{ error }{${node.text}})`, `errors.New((${node.text}).Error())`)
    : [];
}

function inRust(node: Node, surroundings: Surroundings): Variant[] {
  const list = node.parent?.kind === 'closure_expression' ? node.parent.parent : node.parent;
  const call = list?.kind === 'arguments' ? list.parent : undefined;
  const other = call && /^(Err|ok_or|ok_or_else|map_err)$/.test(calledName(call)) && otherVariant(node, surroundings);
  return other ? mixedUp(node, node, other) : [];
}

/** The code of an error, as in `new Refused(404, 'No such order')`. */
function codesOf(made: Node): Variant[] {
  const given = made.field('arguments') ? argumentsOf(made) : [];
  return given.flatMap((argument) => {
    const value = valueOf(argument) ?? '';
    if (argument.is('number') && given.length > 1) return mixedUp(argument, argument, `${argument.text} + 1`);
    return argument.is('string') && /^([A-Z_]{3,}|[a-z]+([_-][a-z]+)+)$/.test(value) && given.length > 1
      ? mixedUp(argument, argument, '"other"')
      : [];
  });
}

/** An error of another type: its parent's, which is what a loose test accepts. */
export const errors: Operator = (node, surroundings) => {
  if (node.language === 'go') return inGo(node);
  if (node.language === 'rust') return inRust(node, surroundings);
  const isThrown = node.parent?.is('throw') && node.parent.parts[0] === node;
  const type = node.field('constructor', 'function', 'type') ?? (node.language === 'python' ? node : undefined);
  const isHandedOver =
    node.kind === 'new_expression' && node.parent?.kind === 'arguments' && type?.text.endsWith('Error');
  const name = wordsIn(type?.text ?? '').at(-1) ?? '';
  const general = GENERAL_ERROR[node.language];
  if (!(isThrown || isHandedOver) || !type || !/^[A-Z]/.test(name) || name === general) return [];
  // A test that matches the message of a built-in error has told it apart.
  if (BUILT_IN_ERROR.test(name)) return mixedUp(node, type, `${node.language === 'python' ? '' : 'new '}${general}()`);

  const declared = new RegExp(`class ${name}(?:\\(|\\s+extends\\s+)([\\w.]+)`);
  const parent = declared.exec(node.source.text)?.[1] ?? declared.exec(surroundings.types)?.[1];
  const shown = node.text.replace(type.text, parent ?? general ?? '');
  // The parent may not be imported here. In Java it may also be abstract, or an exception that the method must declare.
  const text = {
    js: node.text.replace(type.text, parent ? `(Object.getPrototypeOf(${type.text}))` : 'Error'),
    python: node.text.replace(type.text, parent ? `${type.text}.__bases__[0]` : 'Exception'),
    java: `${JAVA_HELPER}.raiseParent(${node.text})`,
  }[node.language];
  return [...mixedUp(node, type, text, shown), ...codesOf(node)];
};
