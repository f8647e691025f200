import { bare, branchesOf, squeeze, statementsOf } from '../../syntax/expressions.ts';
import { bodyOf, nameOf, ownNodes, parametersOf, returnedBy } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { anyWord } from '../../syntax/words.ts';
import type { Edit } from '../reading.ts';

/** `n++`, `n += 1`, `n = n + 1`, `flag = !flag`, and the same for an entry of a map or an atomic number. */
const STEP =
  /\+\+([\w.]+)|([\w.]+)(?:\[[^\]]*\])?(?:\+\+|\s*\+= ?1\b|\s*= ?[^=\n]*\+ ?1\b|\s*= ?(?:!|not )\2\b)|([\w.]+)\.(?:set\(.*\+ ?1\)|fetch_add\(1|incrementAndGet\()/g;
const FIRST_FEW = String.raw`(\+\+|\[[^\]]*\]|\.\w+\([^()]*\))?(([=!]==?|[<>]=?)[12]|===?[03]|%2)(?![\d.])`;
const takesTurns = anyWord('next toggle rotate cycle alternate robin once first');

/** Whether a counter outlives the call and never falls. One in a field is usually part of what the object does. */
function countsCalls(node: Node, counter: string, name: string): boolean {
  const isLocal = new RegExp(`\\b(let|var|const|int|long|mut) ${name}\\b|\\b${name} :=|^\\s+${name} = \\d`, 'm');
  const falls = new RegExp(`--${name}|${name}(--|\\s*-=|\\.(delete|clear|pop)\\()`);
  if (isLocal.test(node.text) || parametersOf(node).includes(counter) || falls.test(node.source.text)) return false;
  return !counter.includes('.') || anyWord('call calls called invocations invoked')(counter);
}

/** Whether a function with input picks its answer by a counter that it steps on every call. */
export function answersByTurn(node: Node, { source }: Edit): boolean {
  const always = bodyOf(node).filter((statement) => !bare(statement).is('loop', 'function'));
  const steps = always.flatMap((part) => [
    ...((part.is('if') && branchesOf(part)?.condition) || part).text.matchAll(STEP),
  ]);
  return steps.some(([step, ...found]) => {
    const name = found.join('').replaceAll('.', '\\.');
    if (parametersOf(node).length === 0 || takesTurns(nameOf(node)) || !countsCalls(node, found.join(''), name))
      return false;
    const asks = new RegExp(
      /= ?(!|not )/.test(step) ? `(\\b|not)${name}\\b` : `\\b${name}${FIRST_FEW}|^\\w+\\[\\(?(\\+\\+)?${name}\\b`,
    );
    return ownNodes(node).some((inner) => {
      const { condition, taken } = (inner.is('if') && branchesOf(inner)) || {};
      const deciding = inner.is('return') ? inner.parts[0] : statementsOf(taken).some(returnedBy) && condition;
      return deciding && asks.test(squeeze(deciding.text)) && source.includes(inner);
    });
  });
}
