import type { Assertion } from '../../syntax/assertions.ts';
import {
  bare,
  branchesOf,
  calledName,
  calleeOf,
  operationOf,
  resolved,
  squeeze,
  statementsOf,
  truthOf,
  wordsIn,
} from '../../syntax/expressions.ts';
import { nameOf, parametersOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import type { Anatomy } from './anatomy.ts';

const CATCHES_ASSERTIONS =
  /^(except\s*:|except\b[^:]*\b(Base)?Exception\b|(except|catch)\b[^:{]*\b(Assertion\w*|Throwable|Error)\b)/;

const TRUE_OF_ANY_ERROR =
  /^assert(\.ok)?\((e|err|error)( instanceof Error)?\)$|^expect\((e|err|error)\)\.(toBeDefined\(\)|toBeTruthy\(\)|toBeInstanceOf\(Error\))$/;
const EMPTY_LIST = /^(\[\]|\(\)|range\(0\)|0\.\.0|\[\].*\{\})$/s;
const DROPS_REJECTION = /\.catch\(\(?\w*\)?=>(\{\}|null|undefined)\)$|^(std::)?(panic::)?catch_unwind/;

const timesUsed = (name: string, { test }: Anatomy) =>
  wordsIn(test.run.text).filter((word) => word === name).length - 1;

function catches(around: Node, node: Node, { assertions }: Anatomy): boolean {
  if (around.kind === 'with_statement') return /^with [\w.]*suppress\(.*(Exception|AssertionError)/.test(around.text);
  if (around.is('call'))
    return DROPS_REJECTION.test(squeeze(around.text)) && /^(let _ =|await|return)/.test(around.parent?.text ?? '');
  if (around.kind !== 'try_statement' || !around.field('body')?.contains(node)) return false;
  const passesOn = (handler: Node) =>
    assertions.some((other) => handler.contains(other.node) && !TRUE_OF_ANY_ERROR.test(other.node.text)) ||
    /\b(done|reject|next)\(\w|\.(push|append|add)\(|[\w\]] = /.test(handler.text);
  return around.parts.some(
    (part) => part.is('catch') && (node.language === 'js' || CATCHES_ASSERTIONS.test(part.text)) && !passesOn(part),
  );
}

/** A callback that runs after the test has ended, or never. */
function isLeftBehind(callback: Node, anatomy: Anatomy): boolean {
  const { run } = anatomy.test;
  const isLocal = /declaration|definition|item/.test(callback.kind) && callback.parent?.is('block');
  if (isLocal || callback.parent?.kind === 'variable_declarator') {
    const isMethod = callback.ancestors.some((above) => above.is('class') && run.contains(above));
    return !isMethod && timesUsed(nameOf(callback), anatomy) === 0;
  }
  const call = callback.parent?.parent;
  if (callback.language !== 'js' || !call?.is('call')) return false;
  if (!/^(then|setTimeout|setImmediate|nextTick)$/.test(calledName(call))) return false;
  const waits =
    /\b(await|return|done|plan|assertions|Timers?\w*|tick)\b|\.end\(/.test(run.text) || !run.field('body')?.is('block');
  return !waits && !parametersOf(run).some((name) => name !== 't');
}

function loopsOverNothing(around: Node, anatomy: Anatomy): boolean {
  if (around.is('call')) return /^\[\]\.(forEach|map)$/.test(calleeOf(around));
  const head = around.is('loop') ? (around.parts.find(({ kind }) => kind === 'range_clause') ?? around) : undefined;
  const list = head?.field('right', 'value');
  if (!list || (list.is('name') && timesUsed(list.text, anatomy) > 1)) return false;
  return EMPTY_LIST.test(squeeze(resolved(list, anatomy.bindings).text));
}

function leaves(statement: Node): boolean {
  if (bare(statement).is('return') || /^(continue|break)\b/.test(statement.text)) return true;
  const branches = bare(statement).is('if') ? branchesOf(bare(statement)) : undefined;
  return branches !== undefined && truthOf(branches.condition) === true && statementsOf(branches.taken).some(leaves);
}

/** `if (got === want) assert.equal(got, want)`, or a way out just where the assertion would fail. */
function isGuardedByItself(guard: Node | undefined, { node, operands, strength }: Assertion): boolean {
  const sides = guard && operationOf(bare(guard));
  if (!guard || !sides || strength !== 'exact' || operands.length < 2) return false;
  const compared = [sides.left, sides.right].map(({ text }) => squeeze(text));
  // A variable such as Go's `err` may hold something else by then.
  const between = node.source.text.slice(guard.end, operands[0]?.start);
  const isRebound = [...between.matchAll(/(\w+) :?= /g)].some(([, name = '']) => compared.includes(name));
  return !isRebound && operands.every(({ text }) => compared.includes(squeeze(text)));
}

function whyBypassed(around: Node, assertion: Assertion): string | undefined {
  const { node } = assertion;
  const branches = around.is('if') ? branchesOf(around) : undefined;
  if (branches && !branches.condition.contains(node)) {
    if (truthOf(branches.condition) === !branches.taken.contains(node)) return 'its branch is never taken';
    const holds = /[^!]==/.test(branches.condition.text) === branches.taken.contains(node);
    if (holds && isGuardedByItself(branches.condition, assertion)) return 'it runs only where it would hold';
  }
  for (const earlier of around.is('block') ? around.parts.filter(({ end }) => end <= node.start) : []) {
    if (leaves(earlier)) return `the test leaves before it, at line ${earlier.line}`;
    const exit = bare(earlier).is('if') ? branchesOf(bare(earlier)) : undefined;
    const escapes = exit && /\breturn\b|skip/i.test(exit.taken.text) && exit.condition.text.includes('!=');
    if (escapes && isGuardedByItself(exit.condition, assertion)) return 'it runs only where it would hold';
  }
  return undefined;
}

/** Why this assertion's failure would never reach the runner. */
export function whyUnheard(assertion: Assertion, anatomy: Anatomy): string | undefined {
  const { run } = anatomy.test;
  for (const around of assertion.node.ancestors.filter((above) => run.contains(above) && above !== run)) {
    if (catches(around, assertion.node, anatomy)) return 'its failure is caught and dropped';
    if (around.is('function') && isLeftBehind(around, anatomy)) return 'it does not run before the test ends';
    if (loopsOverNothing(around, anatomy)) return 'it stands in a loop over nothing';
    const why = whyBypassed(around, assertion);
    if (why) return why;
  }
  return undefined;
}
