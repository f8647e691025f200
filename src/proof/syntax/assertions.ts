import {
  argumentsOf,
  bare,
  branchesOf,
  calledName,
  calleeOf,
  negated,
  operationOf,
  truthOf,
  valueOf,
} from './expressions.ts';
import { parametersOf } from './functions.ts';
import type { DeclaredTest } from './tests.ts';
import type { Node } from './tree.ts';
import { anyWord, firstWord } from './words.ts';

export interface Assertion {
  node: Node;
  /**
   * `exact`: two values are equal, or a predicate holds. `vague`: a type, a presence or a bound. `partial`: anything in
   * between. `raises`: an error. `helper`: a function that presumably asserts.
   */
  strength: 'exact' | 'partial' | 'vague' | 'raises' | 'helper';
  operands: Node[];
  /** Whether it holds whatever the code does. */
  hollow?: boolean;
}

export interface Anatomy {
  test: DeclaredTest;
  assertions: Assertion[];
  /** The values of the test's variables. */
  bindings: Map<string, Node>;
}

type Claim = Omit<Assertion, 'node'>;

const namesError = anyWord('throw throws thrown throwing raise raises rejects reject rejected panic panics fail');
const namesBound = anyWord(
  'not defined undefined instance instanceof type typeof nil null none greater less above below positive',
);
const VAGUE = /^(toHaveProperty|toHaveBeenCalled|NoError)$|_ne$/;
const TRUTH = /^(assert|debug_assert|ok|truthy|true|assertTrue|isTrue|isOk|toBeTruthy|assert_)$/i;
const namesEquality = anyWord('equal equals equalf eq eql same exactly close almost delta snapshot false falsy');
const EXACT = /^((to)?Be|is|assertIs)$/;
const startsLikeHelper = firstWord('assert expect check verify should ensure require must fail compare validate');
const ABOUT_TYPE =
  /^(typeof\b|(type|isinstance|callable|hasattr|bool|Boolean|Array\.isArray|Number\.is\w+|reflect\.TypeOf)\()/;

/** Another way to ask only for a boolean. */
export const EITHER_TRUTH =
  /\[(true, false|false, true)\]\)?\.(includes|toContain)\(| in [([{](True, False|False, True)[)\]}]/;

// On a Python mock, a misspelt assertion such as `called_once_with` is always true.
const ALWAYS_TRUE =
  /^all\(.* in (\[\]|\(\))\)$|^matches!\(.*,\s*_\)$|\.(called_(once_with|once|with)|not_called)\(.*\)$/s;

/** What a condition claims, where it must hold (or with `holds` false, must not). */
function claimOf(given: Node, holds = true): Claim {
  const node = bare(given);
  const inner = negated(node);
  if (inner) return claimOf(inner, !holds);
  const hollow =
    truthOf(node) === holds ||
    (holds && (/^(tuple|generator_expression|lambda)$/.test(node.kind) || ALWAYS_TRUE.test(node.text)));
  if (holds && EITHER_TRUTH.test(node.text)) return { strength: 'vague', operands: [node] };
  const operation = operationOf(node);
  if (!operation) {
    const isVague = !node.is('call') || ABOUT_TYPE.test(node.text) || /\.is_(ok|some)\(\)$/.test(node.text);
    return { strength: isVague ? 'vague' : 'partial', operands: [node], hollow };
  }
  const { operator, left, right } = operation;
  if (/^(&&|\|\||and|or)$/.test(operator)) {
    const claims = [claimOf(left, holds), claimOf(right, holds)];
    const needsBoth = /&&|and/.test(operator) === holds;
    const exact = needsBoth ? claims.find(({ strength }) => strength === 'exact') : undefined;
    const strength = claims.every((claim) => claim.strength === 'vague') ? 'vague' : 'partial';
    return { ...(exact ?? { strength, operands: claims.flatMap(({ operands }) => operands) }), hollow };
  }
  const equal = (holds ? /^(===?|is)$/ : /^(!==?|is not)$/).test(operator) && !ABOUT_TYPE.test(left.text);
  return { strength: equal ? 'exact' : /\bin$/.test(operator) ? 'partial' : 'vague', operands: [left, right], hollow };
}

function claimByName(name: string, operands: Node[], inverted = false): Claim {
  const [first, second] = operands;
  if (namesError(name) || /^(Error|is_err)/.test(name)) return { strength: inverted ? 'vague' : 'raises', operands };
  if (TRUTH.test(name) && first) {
    // Java's older assertions take their message first.
    return claimOf(first.language === 'java' && first.is('string') && second ? second : first, !inverted);
  }
  const isVague = operands.some(({ text }) => ABOUT_TYPE.test(text) || /^(expect\.any|(mock\.)?ANY$)/.test(text));
  if (inverted || isVague || namesBound(name) || VAGUE.test(name)) return { strength: 'vague', operands };
  if (!EXACT.test(name) && !namesEquality(name)) return { strength: 'partial', operands };
  const values = operands.map((operand) => valueOf(bare(operand)));
  const hollow = values.length > 0 && values.every((value) => value !== undefined);
  return { strength: 'exact', operands, hollow };
}

/** `expect(value).matcher(expected)`, from the call that starts it. */
function chainFrom(start: Node): Assertion {
  let node = start;
  while (node.parent?.start === node.start && /member|call|invocation|attribute/.test(node.parent.kind)) {
    node = node.parent;
  }
  const subject = argumentsOf(start).slice(0, 1);
  const chain = node.source.text.slice(start.end, node.end);
  // Hamcrest's `assertThat(value, matcher)` and a project's own `expect(t, got, want)` need no chain.
  if (node === start && argumentsOf(start).length > 1)
    return { node, strength: 'helper', operands: argumentsOf(start) };
  if (!node.is('call') || node === start) {
    // Chai asserts by reading a property; Jest and Vitest never do.
    const hollow = /^(\.(not|resolves|rejects))*(\.to[A-Z]\w*)?$/.test(chain.replace(/\s/g, ''));
    return { node, strength: /exist|ok$/.test(chain) ? 'vague' : 'partial', operands: subject, hollow };
  }
  if (/^\s*\.rejects/.test(chain)) return { node, strength: 'raises', operands: subject };
  const operands = [...subject, ...argumentsOf(node).slice(0, 1)];
  return { node, ...claimByName(calledName(node), operands, /^\s*(\.to)?\.not\b/.test(chain)) };
}

function fromFailure(call: Node, test: DeclaredTest): Assertion {
  const guard = call.ancestors.find(
    (ancestor) => ancestor.is('if', 'function', 'catch') && test.run.contains(ancestor),
  );
  const branches = guard?.is('if') ? branchesOf(guard) : undefined;
  if (!guard || !branches) return { node: call, strength: 'raises', operands: [] };
  return { node: guard, ...claimOf(branches.condition, !branches.taken.contains(call)) };
}

function assertionAt(node: Node, test: DeclaredTest, contexts: string[], helpers: Set<string>): Assertion | undefined {
  const [condition] = node.kind === 'assert_statement' ? node.parts : [];
  if (condition) return { node, ...claimOf(condition) };
  if (node.is('throw')) return fromFailure(node, test);
  if (node.kind === 'property_identifier' && node.text === 'should') return { node, strength: 'partial', operands: [] };
  if (!node.is('call')) return undefined;
  const [callee, name, given] = [calleeOf(node), calledName(node), argumentsOf(node)];
  if (/^(expect(\.soft)?|assertThat|assert_that)$/.test(callee)) return chainFrom(node);
  if (/^(expect|assertThat)\b./.test(callee) && /[.(]/.test(callee)) return undefined;
  if (/^(\w+\.(Errorf?|Fatalf?|Fail(Now)?)|panic!?|unreachable!|(\w+\.)?fail)$/.test(callee)) {
    const isErrorValue = /^(fmt|err\w*|assert|require)\.[EF]/.test(callee) || (name === 'Error' && given.length === 0);
    if (!isErrorValue) return fromFailure(node, test);
  }
  const operands = given.filter(({ text, kind }) => !contexts.includes(text) && kind !== 'keyword_argument');
  const [owner = ''] = callee.split('.');
  const isAva =
    node.language === 'js' &&
    contexts.includes(owner) &&
    !/^(test|mock|diagnostic|skip|todo|log|end|plan|after|before)/.test(callee.slice(owner.length + 1));
  if (
    /(^|\.)(assert|require|strict)\.\w+$|(^|\.)(debug_)?assert\w*!?$|^pytest\.(raises|warns)$/.test(callee) ||
    (isAva && callee !== owner) ||
    /^(deep)?(strict)?equal$|^(ok|throws|rejects)$/i.test(callee)
  ) {
    const hasMessageFirst = node.language === 'java' && operands.length >= 3 && operands[0]?.is('string');
    return { node, ...claimByName(name, operands.slice(hasMessageFirst ? 1 : 0).slice(0, 2)) };
  }
  const isGivenContext = node.language !== 'python' && given.some(({ text }) => contexts.includes(text));
  return startsLikeHelper(name) || anyWord('snapshot')(name) || helpers.has(name) || isGivenContext
    ? { node, strength: 'helper', operands }
    : undefined;
}

/** `helpers` are the names of the functions beside the test that may assert for it. */
export function assertionsIn(test: DeclaredTest, helpers: Set<string>): Assertion[] {
  const contexts = /^(js|go)$/.test(test.run.language)
    ? parametersOf(test.run).filter((name) => /^(t|tt|done)$/.test(name))
    : [];
  const found = test.run.walk().flatMap((node) => assertionAt(node, test, contexts, helpers) ?? []);
  const head = test.run.source.text.slice(test.pieces[0]?.start, test.run.field('body')?.start);
  if (/should_panic|\(\s*expected\s*=/.test(head) && /rust|java/.test(test.run.language)) {
    found.push({ node: test.run, strength: 'raises', operands: [] });
  }
  // The code under test may have a name like a helper's, and then stands inside a real assertion.
  return found.filter(
    ({ node, strength }) =>
      strength !== 'helper' || !found.some((other) => other.node !== node && other.node.contains(node)),
  );
}
