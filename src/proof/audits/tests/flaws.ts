import { excerpt } from '../../findings.ts';
import type { Assertion } from '../../syntax/assertions.ts';
import {
  argumentsOf,
  bare,
  branchesOf,
  calledName,
  calleeOf,
  operationOf,
  resolved,
  squeeze,
  statementsOf,
  truthOf,
  valueOf,
} from '../../syntax/expressions.ts';
import { bodyOf, nameOf } from '../../syntax/functions.ts';
import type { DeclaredTest } from '../../syntax/tests.ts';
import type { Node } from '../../syntax/tree.ts';

export interface Flaw {
  line: number;
  why: string;
}

interface Anatomy {
  test: DeclaredTest;
  assertions: Assertion[];
  bindings: Map<string, Node>;
}

const ABOUT_SAMENESS =
  /determin|same|stable|cach|memo|idempot|repeat|consisten|identi|equal|_eq|eq_|singleton|hash|reflex|twice|pure|seed|reproduc|mutat|again/i;
const CATCHES_ASSERTIONS =
  /^(except\s*:|except\b[^:]*\b(Base)?Exception\b|(except|catch)\b[^:{]*\b(Assertion\w*|Throwable|Error)\b)/;

const quoted = (node: Node) => `"${excerpt(node.text, 90)}"`;
const isEmptyList = (node: Node) => /^(\[\]|\(\)|range\(0\)|0\.\.0|\[\].*\{\})$/s.test(squeeze(node.text));

function isCaught(node: Node, attempt: Node, { assertions }: Anatomy): boolean {
  if (!attempt.field('body')?.contains(node)) return false;
  const handlers = attempt.parts.filter((part) => part.is('catch'));
  return handlers.some(
    (handler) =>
      (node.language === 'js' || CATCHES_ASSERTIONS.test(handler.text)) &&
      !assertions.some((other) => handler.contains(other.node)) &&
      !/\b(done|reject|next)\(\w|\.(push|append|add)\(|[\w\]] = /.test(handler.text),
  );
}

/** A callback that runs after the test has ended, or never. */
function isLeftBehind(callback: Node, { test }: Anatomy): boolean {
  const name = nameOf(callback);
  const isLocal = /declaration|definition|item/.test(callback.kind) && callback.parent?.is('block');
  if (isLocal || callback.parent?.kind === 'variable_declarator') {
    return (
      /^\w+$/.test(name) &&
      test.run.text.split(new RegExp(`\\b${name}\\b`)).length === 2 &&
      !callback.ancestors.some((above) => above.is('class') && test.run.contains(above))
    );
  }
  const call = callback.parent?.parent;
  if (callback.language !== 'js' || !call?.is('call')) return false;
  if (!/^(then|setTimeout|setImmediate|nextTick)$/.test(calledName(call))) return false;
  const waits = /\b(await|return|done|plan|assertions|Timers?\w*|tick)\b|\.end\(/.test(test.run.text);
  return (
    !waits && Boolean(test.run.field('body')?.is('block')) && !/^[^{]*\(\s*\w+\s*(,.*)?\)\s*(=>|\{)/.test(test.run.text)
  );
}

function leaves(statement: Node): boolean {
  if (bare(statement).is('return') || /^(continue|break)\b/.test(statement.text)) return true;
  const branches = bare(statement).is('if') ? branchesOf(bare(statement)) : undefined;
  return branches !== undefined && truthOf(branches.condition) === true && statementsOf(branches.taken).some(leaves);
}

/** `if (got === want) assert.equal(got, want)`, or a way out just where the assertion would fail. */
function isGuardedByItself(guard: Node | undefined, { operands, strength }: Assertion): boolean {
  const sides = guard && operationOf(bare(guard));
  if (!sides || strength !== 'exact' || operands.length < 2) return false;
  const compared = [sides.left, sides.right].map(({ text }) => squeeze(text));
  return operands.every(({ text }) => compared.includes(squeeze(text)));
}

function whyUnheard(assertion: Assertion, anatomy: Anatomy): string | undefined {
  const { node } = assertion;
  const { run } = anatomy.test;
  for (const above of node.ancestors.filter((ancestor) => run.contains(ancestor) && ancestor !== run)) {
    if (above.kind === 'try_statement' && isCaught(node, above, anatomy)) return 'its failure is caught and dropped';
    if (above.kind === 'with_statement' && /^with [\w.]*suppress\(.*(Exception|AssertionError)/.test(above.text)) {
      return 'its failure is suppressed';
    }
    if (above.is('function') && isLeftBehind(above, anatomy)) return 'it does not run before the test ends';
    if (
      above.is('call') &&
      /\.catch\(\(?\w*\)?=>(\{\}|null|undefined)\)$|^(std::)?(panic::)?catch_unwind/.test(squeeze(above.text)) &&
      /^(let _ =|await|return)/.test(above.parent?.text ?? '')
    ) {
      return 'its failure is caught and dropped';
    }
    const over = above.is('loop')
      ? (above.parts.find(({ kind }) => kind === 'range_clause') ?? above).field('right', 'value')
      : undefined;
    const isFilled = over && new RegExp(`\\b${over.text.replace(/\W/g, '')}\\b`, 'g');
    const isUnused = isFilled && (!over.is('name') || run.text.match(isFilled)?.length === 2);
    if (over && isUnused && isEmptyList(resolved(over, anatomy.bindings))) return 'it stands in a loop over nothing';
    if (above.is('call') && /^\[\]\.(forEach|map)$/.test(calleeOf(above))) return 'it stands in a loop over nothing';
    const branches = above.is('if') ? branchesOf(above) : undefined;
    if (branches && !branches.condition.contains(node)) {
      if (truthOf(branches.condition) === !branches.taken.contains(node)) return 'its branch is never taken';
      const holds = /[^!]==/.test(branches.condition.text) === branches.taken.contains(node);
      if (holds && isGuardedByItself(branches.condition, assertion)) return 'it runs only where it would hold';
    }
    for (const earlier of above.is('block') ? above.parts.filter(({ end }) => end <= node.start) : []) {
      if (leaves(earlier)) return `the test leaves before it, at line ${earlier.line}`;
      const exit = bare(earlier).is('if') ? branchesOf(bare(earlier)) : undefined;
      const escapes = exit && /\breturn\b|skip/i.test(exit.taken.text) && exit.condition.text.includes('!=');
      if (escapes && isGuardedByItself(exit.condition, assertion)) return 'it runs only where it would hold';
    }
  }
  return undefined;
}

/** Both sides are the same call, and nothing happens in between that could make them differ. */
function comparesWithItself({ node, strength, operands }: Assertion, { test, bindings }: Anatomy): boolean {
  const [left, right] = operands.map((operand) => resolved(operand, bindings));
  if (strength !== 'exact' || !left || !right || squeeze(left.text) !== squeeze(right.text)) return false;
  if (ABOUT_SAMENESS.test(test.title) || !left.is('call', 'name')) return false;
  if (left.is('call') && left.language !== 'go' && /^([A-Z]|new$)/.test(calledName(left))) return false;
  const between = (call: Node) => call.start > Math.min(left.start, right.start) && call.end < node.start;
  return !test.run.all('call').some((call) => between(call) && !left.contains(call) && !right.contains(call));
}

function toleratesAnything({ text }: Node): boolean {
  const [, expected, kind, tolerance] = /([\d.]+),\s*(rel|abs|delta)\s*=\s*([\d.e]+)\s*\)/.exec(text) ?? [];
  const [, target, digits] = /toBeCloseTo\(([\d.]+),\s*(-\d+)\)/.exec(text) ?? [];
  if (target) return 10 ** -Number(digits) >= Number(target) && Number(target) > 0;
  return Number(expected) > 0 && Number(tolerance) >= (kind === 'rel' ? 0.5 : Number(expected) / 2);
}

function withoutAssertions({ test }: Anatomy): Flaw | undefined {
  const { run } = test;
  const idle = bodyOf(run).find(
    (statement) =>
      statement.kind === 'expression_statement' && /^===?$/.test(operationOf(bare(statement))?.operator ?? ''),
  );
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

/** All the assertions stand behind one question about the result, so that a missing result passes. */
function onlyIfPresent({ test, assertions, bindings }: Anatomy): Flaw | undefined {
  const guard = bodyOf(test.run)
    .map(bare)
    .find(
      (statement) =>
        statement.is('if') && assertions.every(({ node }) => statement.contains(node) && node !== statement),
    );
  const { condition, otherwise } = (guard && branchesOf(guard)) ?? {};
  if (
    !guard ||
    !condition ||
    otherwise ||
    assertions.length === 0 ||
    assertions.some(({ strength }) => strength === 'raises')
  )
    return undefined;
  const checked = new Set(
    assertions.flatMap(({ operands }) => operands.flatMap((operand) => operand.all('name').map(({ text }) => text))),
  );
  const asked = condition
    .all('name')
    .filter(({ text }) => checked.has(text) && (condition.kind === 'let_condition' || bindings.get(text)?.is('call')));
  const isAboutMachine = /platform|GOOS|os\.|version|support|avail/i.test(condition.text);
  return asked.length > 0 && !isAboutMachine
    ? { line: guard.line, why: `it asserts nothing unless ${quoted(condition)}` }
    : undefined;
}

/** A check for an error that the test's own assertion or `throw` satisfies. */
function raisesByItself({ assertions }: Anatomy): Flaw | undefined {
  for (const { node } of assertions.filter(({ strength }) => strength === 'raises')) {
    const block = node.ancestors
      .slice(0, 4)
      .find(({ kind }) => kind === 'with_statement')
      ?.field('body');
    const scope = node.is('function')
      ? node
      : block && !block.contains(node)
        ? block
        : node.is('call')
          ? node.all('function')[0]
          : undefined;
    const own = scope?.is('function') ? bodyOf(scope) : statementsOf(scope);
    const takesAnyFailure = node.is('function')
      ? !/expected\s*=/.test(node.source.text.slice(node.start - 120, node.field('body')?.start))
      : /AssertionError|\((Base)?Exception\)/.test(node.text);
    const culprit = own.find(
      (statement) =>
        (statement.is('throw') && own.length > 1 && own.slice(0, -1).every((other) => bare(other).is('call'))) ||
        (takesAnyFailure &&
          assertions.some(
            (other) => other.strength === 'exact' && other.node === bare(statement) && other.node.kind !== 'call',
          )),
    );
    if (culprit) return { line: culprit.line, why: `the error that it expects comes from its own ${quoted(culprit)}` };
  }
  return undefined;
}

/** Why a test, or one of its assertions, cannot fail. */
export function flawOf(anatomy: Anatomy): Flaw | undefined {
  const { assertions, test } = anatomy;
  const plain = onlyLogs(anatomy) ?? raisesByItself(anatomy) ?? onlyIfPresent(anatomy);
  if (plain || assertions.length === 0) return plain ?? withoutAssertions(anatomy);
  for (const assertion of assertions.filter(({ strength }) => strength !== 'helper')) {
    const { node, hollow, operands } = assertion;
    const looksAtCode = operands.some((operand) => valueOf(bare(operand)) === undefined);
    const isUnfinished = hollow && node.is('call') && calleeOf(node) === 'expect' && argumentsOf(node).length > 0;
    const why =
      whyUnheard(assertion, anatomy) ??
      (isUnfinished ? 'it has no matcher' : undefined) ??
      (toleratesAnything(node) ? 'its tolerance is half the expected value or more' : undefined) ??
      ((hollow && looksAtCode) || comparesWithItself(assertion, anatomy)
        ? 'it holds whatever the code does'
        : undefined);
    if (why) return { line: node.line, why: `${quoted(node)} has no effect, since ${why}` };
  }
  const [first] = assertions;
  if (first && assertions.every(({ hollow }) => hollow)) {
    return { line: first.node.line, why: `it asserts only ${quoted(first.node)}` };
  }
  const recovers = /defer func\(\) ?\{\s*(_ = )?recover\(\)\s*\}/.exec(test.run.text);
  return recovers && assertions.every(({ strength }) => strength !== 'raises') && !/panic/i.test(test.title)
    ? { line: test.run.line, why: 'a panic is recovered and dropped' }
    : undefined;
}
