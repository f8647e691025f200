import { excerpt } from '../../findings.ts';
import { bare, bindingOf, branchesOf, calleeOf, statementsOf, wordsIn } from '../../syntax/expressions.ts';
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
const DISCARD = /^(let )?_ = \w+(\[\w+\])?;?$/;
const FILLER = /^(void|del) \w+|^(console\.\w+|print|log\w*\.\w+)\(/;
const REFUSAL = /^(throw|raise|panic!?\(|return (Err\(|.*, (errors\.New|fmt\.Errorf)\())/;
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

/** A way out that changes nothing: it returns what the function returns anyway, or only refuses bad input. */
function isMereGuard(statement: Node, last: Node | undefined, mayRefuse: boolean): boolean {
  const { condition, taken, otherwise } = (bare(statement).is('if') && branchesOf(bare(statement))) || {};
  const [exit, more] = statementsOf(taken);
  if (!condition || !exit || more || otherwise || !last) return false;
  if (REFUSAL.test(exit.text)) return mayRefuse;
  const isPure = condition.all('call').length === 0;
  return isPure && bare(exit).is('return') && returnedBy(exit)?.text === returnedBy(last)?.text;
}

/** A variable that is worked out without any call, and never read. */
function isUnread(statement: Node, owner: Node): boolean {
  const [name] = [statement, ...statement.parts].flatMap((node) => bindingOf(node)?.target ?? []);
  const declares =
    /^(const|let) /.test(statement.text) || (owner.language === 'python' && bare(statement).is('assignment'));
  return (
    declares &&
    Boolean(name?.is('name')) &&
    statement.all('call').length === 0 &&
    wordsIn(owner.text).filter((word) => word === name?.text).length === 1
  );
}

function isFiller(statement: Node, parameters: string[]): boolean {
  // Writing to a logger that the caller hands in is work for that caller.
  if (parameters.some((name) => statement.text.startsWith(`${name}.`))) return false;
  const loop = bare(statement);
  if (!loop.is('loop')) return DISCARD.test(statement.text) || FILLER.test(statement.text);
  // A loop that waits, or drains a channel or an iterator, works in its head.
  const inner = statementsOf(loop.field('body'));
  return inner.length > 0 && inner.every(({ text }) => DISCARD.test(text)) && loop.all('call').length === 0;
}

/** How a function does no work, if it doesn't. With `mayRefuse`, checking its input does not count as work. */
export function idlenessOf(node: Node, mayRefuse = false): Idleness | undefined {
  const parameters = parametersOf(node);
  const statements = bodyOf(node).filter((statement) => !isFiller(statement, parameters));
  const last = statements.at(-1);
  const body = statements.filter(
    (statement) => statement === last || !(isMereGuard(statement, last, mayRefuse) || isUnread(statement, node)),
  );
  if (!node.field('body') || body.length > 2) return undefined;
  if (body.every(({ text }) => /^(pass|\.\.\.|return;?)$/.test(text)))
    return { how: 'does nothing', ignored: parameters, echoes: false };
  const result = resultOf(body);
  if (!result || (computes(result, parameters) && !EMPTY_VALUE.test(result.text))) return undefined;
  const ignored = parameters.filter((parameter) => !wordsIn(result.text).includes(parameter));
  return { how: `only returns ${excerpt(result.text, 40)}`, ignored, echoes: parameters.includes(result.text) };
}
