import type { Assertion } from '../../syntax/assertions.ts';
import { argumentsOf, bare, calledName, calleeOf, resolved, squeeze, valueOf } from '../../syntax/expressions.ts';
import { bodyOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import type { Anatomy } from './anatomy.ts';
import { toleranceOf } from './tolerance.ts';

const ABOUT_SAMENESS =
  /determin|same|stable|cach|memo|idempot|repeat|consisten|identi|equal|_eq|eq_|singleton|hash|reflex|twice|pure|seed|reproduc|mutat|again/i;
/** Beside a contrast or a count of calls, two equal results are what the test is about. */
const SHOWS_SAMENESS =
  /^assert .* != |not_?(Deep|Strict)*Equal|\.not\.to(Be|Equal)\(|assert_ne|call_?count|Called(Times|Once)|called_once/i;

/** Both sides are the same call, and nothing happens in between that could make them differ. */
function comparesWithItself({ node, strength, operands }: Assertion, { test, bindings, assertions }: Anatomy): boolean {
  const [left, right] = operands.map((operand) => resolved(operand, bindings));
  if (strength !== 'exact' || !left || !right || squeeze(left.text) !== squeeze(right.text)) return false;
  // Two calls give the very same object only if it is cached.
  if (left.is('call') && /^assert .* is |assert(Is|Same)\(/.test(node.text)) return false;
  if (ABOUT_SAMENESS.test(test.title) || !left.is('call', 'name')) return false;
  if (left.is('call') && assertions.some((other) => SHOWS_SAMENESS.test(other.node.text))) return false;
  // A constant's test may show that it equals itself, among what else it shows.
  const isPinned = (other: Assertion) => other.operands.some((side) => valueOf(bare(side)) !== undefined);
  if (left.is('name') && assertions.some(isPinned)) return false;
  if (left.is('call') && left.language !== 'go' && /^([A-Z]|new$)/.test(calledName(left))) return false;
  const between = (call: Node) => call.start > Math.min(left.start, right.start) && call.start < node.start;
  return !test.run.all('call').some((call) => between(call) && !left.contains(call) && !right.contains(call));
}

/** The test calls a mock itself, and then asks whether it was called. */
function checksOwnCall({ node }: Assertion, { test }: Anatomy): boolean {
  const [, python, js] =
    /^([\w.]+)\.assert_(?:called|any_call)|^expect\(([\w.]+)\)\.toHaveBeenCalled(?:With)?\(/.exec(node.text) ?? [];
  const mock = python ?? js;
  if (!mock || /reset|clear/i.test(test.run.text)) return false;
  const given = (call: Node) => squeeze(call.parts.at(-1)?.text ?? '');
  return bodyOf(test.run)
    .map(bare)
    .some(
      (call) =>
        call.is('call') &&
        call.end < node.start &&
        calleeOf(call) === mock &&
        ['()', given(call)].includes(given(node)),
    );
}

/** `assert.equal(find(id) ?? 42, 42)` */
function fallsBackOnExpected({ strength, operands }: Assertion): boolean {
  const [actual = '', expected = ''] = operands.map((operand) => bare(operand).text);
  const [, fallback, unwrapped] = /(?:\?\?|\|\|| or) (.+)$|\.unwrap_or\((.+)\)$/.exec(actual) ?? [];
  return strength === 'exact' && (fallback ?? unwrapped) === expected && /[1-9]|^["']\w/.test(expected);
}

/** Why an assertion that seems to look at the code holds all the same. */
export function whyHollow(assertion: Assertion, anatomy: Anatomy): string | undefined {
  const { node, hollow, operands } = assertion;
  if (hollow && node.is('call') && calleeOf(node) === 'expect' && argumentsOf(node).length > 0)
    return 'it has no matcher';
  if ((toleranceOf(node.text)?.share ?? 0) >= 0.5) return 'its tolerance is half the expected value or more';
  if (checksOwnCall(assertion, anatomy)) return 'the test makes that call itself';
  if (fallsBackOnExpected(assertion)) return 'a missing result is replaced with the expected one';
  const looksAtCode = operands.some((operand) => valueOf(bare(operand)) === undefined);
  return (hollow && looksAtCode) || comparesWithItself(assertion, anatomy)
    ? 'it holds whatever the code does'
    : undefined;
}
