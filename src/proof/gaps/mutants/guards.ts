import { bare, bindingOf, negated, operationOf, squeeze } from '../../syntax/expressions.ts';
import { leadOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';

// Checks that careful people add to be safe or quick. Without one, the code mostly does the same.

export const STAYS_INSIDE = /^([ij] <|\w+ ?\+ ?\d (<|>=)) ([\w.]+\.length|len(gth|\(.*\))?)$/;
const ASKS_FOR_TYPE = /^(typeof |isinstance\(|callable\(|hasattr\(|Array\.isArray\()| instanceof |\.Kind\(\) [=!]= /;
const ASKS_IF_THERE =
  / !==? (null|nil|undefined|""|'')$| is not None$|(\.length|\.size|^len\(.*\))( (>|!==?) 0)?$|^!.*([eE]mpty|Zero)\(\)$/;
const SAYS_FASTER = /\b(fast[- ]?path|short[- ]?cut|optimi[sz]ation|for (speed|performance)|faster)\b/i;

/** Whether the comment above an `if`, or at its start, says that it is there for speed. */
export const isSaidFaster = (decider: Node): boolean =>
  [...leadOf(decider), ...decider.all('comment').filter(({ line }) => line <= decider.line + 1)].some(({ text }) =>
    SAYS_FASTER.test(text),
  );

/** What a condition asks to be there and not empty, if that is all that it asks. */
export function wantedBy({ text }: Node): string | undefined {
  const [, subject] = /^!?(?:len\()?([\w$.?]+?)(?:\.length|\.size|\.\w+\(\))?\)?(?: |$)/.exec(text) ?? [];
  return ASKS_IF_THERE.test(text) || subject === text ? subject?.replaceAll('?', '') : undefined;
}

/** `if (a !== b) a = b` and `if (!all.has(x)) all.add(x)`: doing it again would change nothing. */
function asksIfDone(condition: Node, taken: Node[]): boolean {
  const { operator = '', left, right } = operationOf(condition) ?? {};
  const [only, second] = taken.map(bare);
  if (!only || second) return false;
  const { target, value } = bindingOf(only) ?? {};
  const pair = (...nodes: (Node | undefined)[]) =>
    nodes
      .map((node) => squeeze(node?.text ?? ''))
      .toSorted()
      .join();
  // Nor would emptying what is empty.
  if (target?.text === condition.text) return /^(''|""|null|undefined|None)$/.test(value?.text ?? '');
  if (operator.startsWith('!=')) return pair(left, right) === pair(target, value);
  const [, list, item] = /^([\w$.]+)\.(?:has|contains)\((.+)\)$/.exec(negated(condition)?.text ?? '') ?? [];
  return only.text === `${list}.add(${item})`;
}

/** Whether a half of `a && b` only makes sure that the other half, or the branch, has something to work on. */
export const isPrecaution = (half: Node, taken: Node[]): boolean =>
  ASKS_FOR_TYPE.test(half.text) || ASKS_IF_THERE.test(half.text) || asksIfDone(half, taken);
