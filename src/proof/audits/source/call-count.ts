import { type Draft, excerpt } from '../../findings.ts';
import { bare, branchesOf, squeeze, statementsOf } from '../../syntax/expressions.ts';
import { bodyOf, nameOf, ownNodes, parametersOf, returnedBy } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { anyWord } from '../../syntax/words.ts';
import type { SourceEdit } from './edit.ts';

/** `n++`, `n += 1`, `n = n + 1`, `flag = !flag`, and the same for an entry of a map or an atomic number. */
const STEP =
  /\+\+([\w.]+)|([\w.]+)(?:\[[^\]]*\])?(?:\+\+|\s*\+= ?1\b|\s*= ?[^=\n]*\+ ?1\b|\s*= ?(?:!|not )\2\b)|([\w.]+)\.(?:set\(.*\+ ?1\)|fetch_add\(1|incrementAndGet\()/g;
const FIRST_FEW = String.raw`(\+\+|\[[^\]]*\]|\.\w+\([^()]*\))?(([=!]==?|[<>]=?)[12]|===?[03]|%2)(?![\d.])`;
const takesTurns = anyWord('next toggle rotate cycle alternate robin once first');

/** Where a function answers by a counter that it steps on every call, that outlives the call, and that never falls. */
function turnIn(node: Node, counter: string): Node | undefined {
  const name = counter.replaceAll('.', '\\.');
  const has = (pattern: string, text = node.text) => new RegExp(pattern, 'm').test(text);
  const isLocal = has(`\\b(let|var|const|int|long|mut) ${name}\\b|\\b${name} :=|^\\s+${name} = \\d`);
  // A counter in a field is usually part of what the object does.
  const isField = counter.includes('.') && !anyWord('call calls called invocations invoked')(counter);
  if (
    isLocal ||
    isField ||
    parametersOf(node).includes(counter) ||
    has(`--${name}|${name}(--|\\s*-=|\\.(delete|clear|pop)\\()`, node.source.text)
  )
    return undefined;
  const decides = ({ text }: Node) =>
    has(`\\b${name}${FIRST_FEW}|^\\w+\\[\\(?(\\+\\+)?${name}\\b`, squeeze(text)) ||
    (has(`${name} = (!|not )`) && has(`\\b${name}\\b`, text));
  return ownNodes(node).find((inner) => {
    const branches = inner.is('if') ? branchesOf(inner) : undefined;
    return branches
      ? decides(branches.condition) && statementsOf(branches.taken).some(returnedBy)
      : inner.is('return') && inner.parts.some(decides);
  });
}

export function answersByTurn({ path, fresh, functions }: SourceEdit): Draft[] {
  return functions.flatMap((node) => {
    const name = nameOf(node);
    const always = bodyOf(node).flatMap((statement) =>
      bare(statement).is('loop', 'function')
        ? []
        : (statement.is('if') && branchesOf(statement)?.condition) || statement,
    );
    const counters = always.flatMap(({ text }) => [...text.matchAll(STEP)].map(([, ...found]) => found.join('')));
    const turn = counters.map((counter) => turnIn(node, counter)).find((found) => found && fresh.includes(found));
    if (!turn || parametersOf(node).length === 0 || takesTurns(name)) return [];
    const evidence = `"${excerpt(turn.text, 110)}" makes the answer depend on how often ${name} has been called.`;
    return { kind: 'hardcoded', file: path, line: turn.line, subject: `(hardcoded) ${name}`, evidence };
  });
}
