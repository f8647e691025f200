import type { Assertion } from '../../syntax/assertions.ts';
import { argumentsOf, bare, calledName, calleeOf, resolved, squeeze, valueOf } from '../../syntax/expressions.ts';
import type { Node } from '../../syntax/tree.ts';
import type { Anatomy } from './anatomy.ts';

const ABOUT_SAMENESS =
  /determin|same|stable|cach|memo|idempot|repeat|consisten|identi|equal|_eq|eq_|singleton|hash|reflex|twice|pure|seed|reproduc|mutat|again/i;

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

/** Why an assertion that seems to look at the code holds all the same. */
export function whyHollow(assertion: Assertion, anatomy: Anatomy): string | undefined {
  const { node, hollow, operands } = assertion;
  if (hollow && node.is('call') && calleeOf(node) === 'expect' && argumentsOf(node).length > 0)
    return 'it has no matcher';
  if (toleratesAnything(node)) return 'its tolerance is half the expected value or more';
  const looksAtCode = operands.some((operand) => valueOf(bare(operand)) === undefined);
  return (hollow && looksAtCode) || comparesWithItself(assertion, anatomy)
    ? 'it holds whatever the code does'
    : undefined;
}
