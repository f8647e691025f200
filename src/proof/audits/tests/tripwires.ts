import type { Assertion } from '../../syntax/assertions.ts';
import type { Splice } from '../../syntax/embedded.ts';
import { bare, branchesOf, calledName, resolved, statementsOf } from '../../syntax/expressions.ts';
import type { Node } from '../../syntax/tree.ts';
import type { Anatomy } from './anatomy.ts';

const FAILURE = {
  js: 'throw new Error("reached"); ',
  python: 'assert False; ',
  go: 'if len("reached") > 0 { panic("reached") }; ',
  rust: 'if true { panic!("reached"); } ',
  java: 'if (true) throw new Error("reached"); ',
};
const WRITTEN_OUT = /^(range|enumerate|zip|entries|keys|values|items|of|asList|iter|from|split)$/;

/** Whether only a run can tell if the test gets as far as this assertion. */
function isGated({ node }: Assertion, { test, bindings }: Anatomy): boolean {
  const isResult = (list?: Node) =>
    list !== undefined &&
    !resolved(list, bindings).is('list') &&
    resolved(list, bindings)
      .all('call')
      .some((call) => !WRITTEN_OUT.test(calledName(call)));
  const mayLeave = (statement: Node) =>
    bare(statement).is('if') &&
    statementsOf(branchesOf(bare(statement))?.taken).some((exit) => /^return;?$/.test(exit.text));
  return node.ancestors.some((around) => {
    if (!test.run.contains(around) || around === test.run) return false;
    if (around.is('if')) return !branchesOf(around)?.otherwise;
    if (around.is('loop'))
      return isResult((around.parts.find(({ kind }) => kind === 'range_clause') ?? around).field('right', 'value'));
    if (around.is('call'))
      return (
        /^(forEach|catch|on|once)$/.test(calledName(around)) &&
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

/** Where all of a test's assertions may go unreached: the edits that make it fail as soon as it reaches one. */
export function tripwiresOf(anatomy: Anatomy): Splice[] {
  const { assertions } = anatomy;
  if (assertions.some((assertion) => assertion.strength === 'raises' || !isGated(assertion, anatomy))) return [];
  const outermost = assertions.filter(
    ({ node }) => !assertions.some((other) => other.node !== node && other.node.contains(node)),
  );
  const wires = outermost.flatMap((assertion) => tripwireAt(assertion) ?? []);
  return wires.length === outermost.length ? wires : [];
}
