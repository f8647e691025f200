import type { Anatomy, Assertion } from '../../syntax/assertions.ts';
import type { Splice } from '../../syntax/embedded.ts';
import { bare, branchesOf, calledName, resolved, statementsOf, truthOf } from '../../syntax/expressions.ts';
import { nameOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';

const FAILURE = {
  js: 'throw new Error("reached"); ',
  python: 'assert False; ',
  go: 'if len("reached") > 0 { panic("reached") }; ',
  rust: 'if true { panic!("reached"); } ',
  java: 'if (true) throw new AssertionError("reached"); ',
};
const WRITTEN_OUT = /^(range|enumerate|zip|entries|keys|values|items|of|asList|iter|from|split)$/;

/** Whether only a run can tell if the test gets as far as this assertion. */
function isGated({ node }: Assertion, { test, bindings }: Anatomy): boolean {
  const isResult = (list?: Node) =>
    list !== undefined &&
    (resolved(list, bindings).is('list')
      ? /[[({]\s*[)}\]]$/.test(resolved(list, bindings).text) &&
        resolved(list, bindings).all('string', 'number').length === 0
      : resolved(list, bindings)
          .all('call')
          .some((call) => !WRITTEN_OUT.test(calledName(call))));
  const mayLeave = (statement: Node) =>
    bare(statement).is('if') &&
    statementsOf(branchesOf(bare(statement))?.taken).some((exit) => /^(return|continue);?$/.test(exit.text));
  return node.ancestors.some((around) => {
    if (!test.run.contains(around) || around === test.run) return false;
    if (around.is('function') && nameOf(around) !== '') return true;
    if (around.is('if')) return !branchesOf(around)?.otherwise;
    if (around.is('loop'))
      return isResult((around.parts.find(({ kind }) => kind === 'range_clause') ?? around).field('right', 'value'));
    if (around.is('call'))
      return (
        /^(forEach|then|catch|on|once|setTimeout|setImmediate|nextTick)$/.test(calledName(around)) &&
        (calledName(around) !== 'forEach' || isResult(around.parts[0]?.parts[0]))
      );
    return (
      around.is('catch') ||
      (around.is('block') && around.parts.some((earlier) => earlier.end <= node.start && mayLeave(earlier)))
    );
  });
}

function tripwireAt({ node }: Assertion): Splice | undefined {
  const { language, start, end } = node;
  if (language === 'js' && node.is('call')) return { start, end, text: `(() => { ${FAILURE.js}})()` };
  const statement = node.parent?.kind === 'expression_statement' ? node.parent : node;
  const fits = statement.parent?.is('block') && !(language === 'python' && statement.is('if'));
  return fits ? { start, end: start, text: FAILURE[language] } : undefined;
}

/** Whether the test may go on, or pass, although this assertion fails or is never reached. */
function mayGoUnheard({ node, strength }: Assertion, { test }: Anatomy): boolean {
  if (strength === 'raises' || strength === 'helper') return false;
  const expectsPanic = test.pieces.some(
    ({ text }) => text === '#[should_panic]' || /(\{|_ =)\s*recover\(\)\s*\}/.test(text),
  );
  return node.ancestors.some((around) => {
    if (!test.run.contains(around) || around === test.run) return expectsPanic;
    if (around.is('call')) return /^(then|catch_unwind|setTimeout|setImmediate|nextTick)$/.test(calledName(around));
    const { condition, taken } = (around.is('if') && branchesOf(around)) || {};
    if (condition) return taken?.contains(node) && truthOf(condition) === false;
    if (around.kind === 'try_statement')
      return around.field('body')?.contains(node) && around.parts.some((part) => part.is('catch'));
    if (around.kind === 'with_statement')
      return (
        /^with [\w.]*(suppress|raises|assertRaises)\(.*(Exception|AssertionError)\b/.test(around.text) &&
        !node.is('call')
      );
    return (
      around.is('block') && around.parts.some((earlier) => earlier.end <= node.start && bare(earlier).is('return'))
    );
  });
}

/** The edits that make a test fail at each assertion which may have no effect. Empty where none is in doubt. */
export function tripwiresOf(anatomy: Anatomy): Splice[] {
  const all = anatomy.assertions;
  const gated = all.filter((assertion) => assertion.strength !== 'raises' && isGated(assertion, anatomy));
  // An assertion of a type or a presence does not make up for an exact one.
  const isWeak = ({ strength, operands }: Assertion) =>
    strength === 'vague' || (strength === 'partial' && operands.length === 1);
  const others = all.filter((assertion) => !gated.includes(assertion));
  const restsOnGated =
    others.length === 0 || (others.every(isWeak) && gated.some(({ strength }) => strength === 'exact'));
  const assertions = restsOnGated ? gated : all.filter((assertion) => mayGoUnheard(assertion, anatomy));
  const outermost = assertions.filter(
    ({ node }) => !assertions.some((other) => other.node !== node && other.node.contains(node)),
  );
  const wires = outermost.flatMap((assertion) => tripwireAt(assertion) ?? []);
  return wires.length === outermost.length ? wires : [];
}
