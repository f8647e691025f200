import { type Draft, excerpt } from '../../findings.ts';
import { bare, branchesOf, squeeze, statementsOf } from '../../syntax/expressions.ts';
import { nameOf, ownNodes, parametersOf, returnedBy } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import type { SourceEdit } from './edit.ts';

/** `n++`, `n += 1`, `n = n + 1`, `flag = !flag`, and the same for an entry of a map or an atomic number. */
const STEP =
  /\+\+([\w.]+)|([\w.]+)(?:\[[^\]]*\])?(?:\+\+|\s*\+= ?1\b|\s*= ?[^=\n]*\+ ?1\b|\s*= ?(?:!|not )\2\b)|([\w.]+)\.(?:set\(.*\+ ?1\)|fetch_add\(1|incrementAndGet\()/g;
const FIRST_FEW = String.raw`(?:(?:[=!]==?|<=?|>=?)[12]|===?[03]|%2)(?![\d.])`;

/** The counters that a function steps on every call, that outlive the call, and that nothing winds back. */
function countersOf(node: Node): string[] {
  const { text } = node.source;
  const receiver = node.field('receiver')?.all('name')[0]?.text ?? 'self';
  const statements = statementsOf(node.field('body')).filter((statement) => !bare(statement).is('loop', 'function'));
  const always = statements.map((statement) => (statement.is('if') && branchesOf(statement)?.condition) || statement);
  const names = always.flatMap((part) => [...part.text.matchAll(STEP)].map(([, ...found]) => found.join('')));
  return [...new Set(names)].filter((name) => {
    const pattern = name.replaceAll('.', '\\.');
    const isLocal =
      parametersOf(node).includes(name.split('.', 1).join()) ||
      new RegExp(`\\b(let|var|const|int|long|mut) ${pattern}\\b|\\b${pattern} :=`).test(node.text) ||
      (node.language === 'python' &&
        new RegExp(`^\\s+${pattern} = `, 'm').test(node.text) &&
        !/\.|global /.test(name + node.text.match(/global /)));
    // A counter in a field is usually part of what the object does.
    const isField =
      ['self', 'this', receiver].some((owner) => name.startsWith(`${owner}.`)) && !/call|invo[ck]/i.test(name);
    const isWoundBack = new RegExp(`--${pattern}|${pattern}(--|\\s*-=|\\.(delete|clear|pop)\\()`).test(text);
    return !isLocal && !isField && !isWoundBack;
  });
}

function turnTaken(node: Node, counter: string): Node | undefined {
  const name = counter.replaceAll('.', '\\.');
  const isAsked = new RegExp(
    `\\b${name}(\\+\\+|\\[[^\\]]*\\]|\\.(get|fetch_add|incrementAndGet)\\([^()]*\\))?${FIRST_FEW}`,
  );
  const isPosition = new RegExp(`^\\w+\\[\\(?(\\+\\+)?${name}\\b`);
  const isToggle = new RegExp(`${name} = (!|not )`).test(node.text);
  const decides = (condition: Node) =>
    isAsked.test(squeeze(condition.text)) || (isToggle && condition.all('name').some(({ text }) => text === counter));
  return ownNodes(node).find((inner) => {
    const branches = inner.is('if') ? branchesOf(inner) : undefined;
    if (branches) return decides(branches.condition) && statementsOf(branches.taken).some(returnedBy);
    const result = inner.is('return') ? returnedBy(inner) : undefined;
    return result && (isPosition.test(squeeze(result.text)) || decides(result));
  });
}

/** Functions that take input, and answer by how often they have been called. */
export function answersByTurn({ path, fresh }: SourceEdit, functions: Node[]): Draft[] {
  return functions.flatMap((node) => {
    const name = nameOf(node);
    if (parametersOf(node).length === 0 || /next|toggle|rotat|cycle|alternat|robin|once|first/i.test(name)) return [];
    const turn = countersOf(node)
      .map((counter) => turnTaken(node, counter))
      .find((found) => found && fresh.includes(found));
    if (!turn) return [];
    const evidence = `"${excerpt(turn.text, 110)}" makes the answer depend on how often ${name} has been called.`;
    return { kind: 'hardcoded', file: path, line: turn.line, subject: `(hardcoded) ${name}`, evidence };
  });
}
