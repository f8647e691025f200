import { excerpt } from '../../findings.ts';
import { bindingOf, calleeOf, wordsIn } from '../../syntax/expressions.ts';
import { bodyOf, parametersOf, returnedBy } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';

export interface Idleness {
  how: string;
  /** The parameters that have no part in the result. */
  ignored: string[];
  /** Whether it only hands back a parameter. */
  echoes: boolean;
}

const EMPTY_VALUE =
  /^(\[\]|\{\}|\(\)|None|Ok\(\(\)\)|vec!\[\]|(String|Vec|Default)::(new|default)\(\)|(List|Map)\.of\(\)|-\d+|[\w"]+,\s*nil)$/;
const FILLER = /^(let )?_ = \w+;?$|^(void|del) \w+|^(console\.\w+|print|log\w*\.\w+)\(/;
const RUST_CONSTRUCTION = /^([A-Z]\w*|.*\.(to_string|to_owned|clone|into))$/;
const INERT = /^(string_|argument|composite|slice_type|type_identifier|property_identifier)|_content$/;

/** Whether an expression does more than put literals and parameters together. */
function computes(node: Node, parameters: string[]): boolean {
  if (node.is('name')) return !parameters.includes(node.text);
  const isConstruction = node.is('call') && node.language === 'rust' && RUST_CONSTRUCTION.test(calleeOf(node));
  if (isConstruction)
    return [...(node.parts[0]?.parts.slice(0, 1) ?? []), ...node.parts.slice(1)].some((part) =>
      computes(part, parameters),
    );
  const isInert = node.is('string', 'number', 'keyword', 'list', 'pair', 'wrapper') || INERT.test(node.kind);
  return !isInert || node.parts.some((part) => computes(part, parameters));
}

/** What a body of one statement returns, or one that first puts that value in a variable. */
function resultOf([first, second]: Node[]): Node | undefined {
  if (!second) return first && returnedBy(first);
  const [binding] = first?.is('if', 'loop') ? [] : (first?.walk().flatMap((node) => bindingOf(node) ?? []) ?? []);
  return binding?.target.text === returnedBy(second)?.text ? binding?.value : undefined;
}

/** How a function does no work, if it doesn't. */
export function idlenessOf(node: Node): Idleness | undefined {
  const body = bodyOf(node).filter(({ text }) => !FILLER.test(text));
  if (!node.field('body') || body.length > 2) return undefined;
  const parameters = parametersOf(node);
  if (body.every(({ text }) => /^(pass|\.\.\.|return;?)$/.test(text)))
    return { how: 'does nothing', ignored: parameters, echoes: false };
  const result = resultOf(body);
  if (!result || (computes(result, parameters) && !EMPTY_VALUE.test(result.text))) return undefined;
  const ignored = parameters.filter((parameter) => !wordsIn(result.text).includes(parameter));
  return { how: `only returns ${excerpt(result.text, 40)}`, ignored, echoes: parameters.includes(result.text) };
}
