import { excerpt } from '../../findings.ts';
import type { Assertion } from '../../syntax/assertions.ts';
import {
  bare,
  bindingOf,
  branchesOf,
  calleeOf,
  operationOf,
  resolved,
  statementsOf,
  wordsIn,
} from '../../syntax/expressions.ts';
import { attributesOf, bodyOf, returnedBy } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import type { Anatomy } from './anatomy.ts';
import { whyHollow } from './hollow.ts';
import { isSealedOff } from './sealed.ts';
import { whyUnheard } from './unheard.ts';

export interface Flaw {
  line: number;
  why: string;
}

const LOGS_AND_LEAVES = /^if err != nil \{\s*t\.Logf?\(.*\s*(continue|return)\s*\}$/;

const quoted = (node: Node) => `"${excerpt(node.text, 90)}"`;

/** The value that a statement works out, and that nothing looks at. */
function droppedBy(statement: Node, run: Node): Node | undefined {
  if (statement.is('return')) return run.language === 'python' ? returnedBy(statement) : undefined;
  if (statement.text.startsWith('let _ =')) return statement.field('value');
  const [binding] = [statement, ...statement.parts].flatMap((node) => bindingOf(node) ?? []);
  if (!binding) return statement.kind === 'expression_statement' ? bare(statement) : undefined;
  const name = binding.target.text;
  const isUnused = name === '_' || wordsIn(run.text).filter((word) => word === name).length === 1;
  return isUnused
    ? bare(binding.value.kind === 'expression_list' ? (binding.value.parts[0] ?? run) : binding.value)
    : undefined;
}

function withoutAssertions({ test }: Anatomy): Flaw | undefined {
  const { run } = test;
  const idle = bodyOf(run).find((statement) => {
    const value = droppedBy(statement, run);
    return value && /^===?$/.test(operationOf(value)?.operator ?? '');
  });
  if (idle) return { line: idle.line, why: `${quoted(idle)} compares and asserts nothing` };
  const muted = run.all('call').find((call) => calleeOf(call) === 'console.assert');
  if (muted) return { line: muted.line, why: 'console.assert only prints' };
  const doesNothing = bodyOf(run).every(({ text }) => /^(pass|\.\.\.|return;?)$/.test(text));
  return doesNothing && !/todo|skip/i.test(test.pieces[0]?.text ?? '')
    ? { line: run.line, why: 'it is empty' }
    : undefined;
}

/** A branch that finds a wrong result and lets it pass. */
function onlyLogs({ test, assertions }: Anatomy): Flaw | undefined {
  const branch = test.run.all('if').find((node) => {
    const { condition, taken, otherwise } = branchesOf(node) ?? {};
    const statements = statementsOf(taken).map(bare);
    const isMild = (call: Node) =>
      call.is('call') && /log|print|warn|^console\.|skip/i.test(calleeOf(call)) && !/fatal/i.test(calleeOf(call));
    const isMismatch =
      /!=(?!=? ?(nil|None|null|undefined))/.test(condition?.text ?? '') &&
      !/GOOS|GOARCH|platform|os\.|env|version/i.test(condition?.text ?? '');
    const isAboutResult =
      assertions.length === 0 ||
      (/\b(want|expected)\b/.test(taken?.text ?? '') && !assertions.some((other) => other.node.start > node.end));
    return statements.length > 0 && !otherwise && isMismatch && isAboutResult && statements.every(isMild);
  });
  return branch && { line: branch.line, why: 'a wrong result is only logged or skipped' };
}

/** Go's way to let a case go: `if err != nil { t.Log(err); continue }`. */
function passesOverErrors({ test, assertions, bindings }: Anatomy): Flaw | undefined {
  const failed = bindings.get('err');
  const branch = test.run.all('if').find(({ text }) => LOGS_AND_LEAVES.test(text));
  if (!failed || !branch) return undefined;
  const isChecked = ({ node, operands }: Assertion) =>
    node.start > branch.end && operands.some((operand) => resolved(operand, bindings) === failed);
  return assertions.some(isChecked) && !assertions.some(({ node }) => /\berr [!=]=|Error\(t/.test(node.text))
    ? { line: branch.line, why: `an error from ${quoted(failed)} is only logged` }
    : undefined;
}

/** All the assertions stand behind one question about the result, so that a missing result passes. */
function onlyIfPresent({ test, assertions, bindings }: Anatomy): Flaw | undefined {
  if (assertions.length === 0 || assertions.some(({ strength }) => strength === 'raises')) return undefined;
  const holdsAll = (statement: Node) => assertions.every(({ node }) => statement.contains(node) && node !== statement);
  const guard = bodyOf(test.run).map(bare).find(holdsAll);
  const { condition, otherwise } = (guard?.is('if') && branchesOf(guard)) || {};
  if (!condition || otherwise || /platform|GOOS|os\.|version|support|avail/i.test(condition.text)) return undefined;
  const namesIn = (node: Node) => node.all('name').map(({ text }) => text);
  const checked = new Set(assertions.flatMap(({ operands }) => operands.flatMap(namesIn)));
  const isResult = (name: string) => condition.kind === 'let_condition' || bindings.get(name)?.is('call');
  const asksForResult = namesIn(condition).some((name) => checked.has(name) && isResult(name));
  return asksForResult ? { line: condition.line, why: `it asserts nothing unless ${quoted(condition)}` } : undefined;
}

/** The statements from which a check expects an error, and whether a failed assertion would do for that. */
function expectedToRaise(check: Node): { statements: Node[]; takesAnyFailure: boolean } {
  if (check.is('function')) {
    const takesAnyFailure =
      check.language === 'rust' && !attributesOf(check).some(({ text }) => text.includes('expected'));
    return { statements: bodyOf(check), takesAnyFailure };
  }
  const block = check.ancestors.find(({ kind }) => kind === 'with_clause')?.parent?.field('body');
  const [callback] = check.is('call') ? check.all('function') : [];
  const takesAnyFailure = /AssertionError|\((Base)?Exception\)/.test(check.text);
  return { statements: statementsOf(block ?? callback?.field('body')), takesAnyFailure };
}

/** A check for an error that the test's own assertion or `throw` satisfies. */
function raisesByItself({ assertions }: Anatomy): Flaw | undefined {
  // Python's assertion methods may be what a project is testing.
  const compares = (statement: Node) =>
    assertions.some(({ node, strength }) => strength === 'exact' && node === bare(statement) && node.kind !== 'call');
  for (const { node } of assertions.filter(({ strength }) => strength === 'raises')) {
    const { statements, takesAnyFailure } = expectedToRaise(node);
    const onlyCallsFirst = statements.length > 1 && statements.slice(0, -1).every((other) => bare(other).is('call'));
    const culprit = statements.find((own) => (own.is('throw') && onlyCallsFirst) || (takesAnyFailure && compares(own)));
    if (culprit) return { line: culprit.line, why: `the error that it expects comes from its own ${quoted(culprit)}` };
  }
  return undefined;
}

/** Why a test, or one of its assertions, cannot fail. */
export function flawOf(anatomy: Anatomy): Flaw | undefined {
  const { assertions, test } = anatomy;
  const plain = onlyLogs(anatomy) ?? passesOverErrors(anatomy) ?? raisesByItself(anatomy) ?? onlyIfPresent(anatomy);
  if (plain || assertions.length === 0) return plain ?? withoutAssertions(anatomy);
  // What a callback throws is input for the code that calls it.
  const isInput = (node: Node) => node.is('throw') && node.ancestors.find((above) => above.is('function')) !== test.run;
  for (const assertion of assertions.filter(({ node, strength }) => strength !== 'helper' && !isInput(node))) {
    const why = whyUnheard(assertion, anatomy) ?? whyHollow(assertion, anatomy);
    if (why) return { line: assertion.node.line, why: `${quoted(assertion.node)} has no effect, since ${why}` };
  }
  const [first] = assertions;
  if (first && assertions.every(({ hollow }) => hollow)) {
    return { line: first.node.line, why: `it asserts only ${quoted(first.node)}` };
  }
  if (isSealedOff(anatomy)) return { line: test.run.line, why: 'it uses no code of the project' };
  const recovers = /defer func\(\) ?\{\s*(_ = )?recover\(\)\s*\}/.exec(test.run.text);
  return recovers && assertions.every(({ strength }) => strength !== 'raises') && !/panic/i.test(test.title)
    ? { line: test.run.line, why: 'a panic is recovered and dropped' }
    : undefined;
}
