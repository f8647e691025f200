import { type Draft, excerpt } from '../../findings.ts';
import { bare, branchesOf, operationOf, squeeze, statementsOf, valueOf } from '../../syntax/expressions.ts';
import { bodyOf, nameOf, returnedBy } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import type { SourceEdit } from './edit.ts';
import { isOddAmount } from './tailoring.ts';

// An intermediate value appears in no test, so a special case for one can only be recognised by its shape.

/** Whether a condition holds for just one amount, which the source did not name before. */
function picksOneAmount(condition: Node, { existed }: SourceEdit): boolean {
  const { operator = '', right } = operationOf(bare(condition)) ?? {};
  const amount = /^===?$/.test(operator) && right?.is('number') && !/^0[xob]/i.test(right.text) && valueOf(right);
  return Boolean(amount && isOddAmount(amount, condition.text) && !existed(amount));
}

/** What a statement moves by a constant: the `total` of `total += 1` and of `return total + 1`. */
function nudgedBy(statement: Node): string | undefined {
  const text = squeeze((returnedBy(statement) ?? bare(statement)).text);
  return /^(?:\w+=)?(.+)[-+]=?[\d.]+;?$/.exec(text)?.[1];
}

/** New branches that correct a function's usual result for a single amount. */
export function nudgedResults(edit: SourceEdit, functions: Node[]): Draft[] {
  return functions.flatMap((node) => {
    const body = bodyOf(node);
    const result = body.slice(-1).map(returnedBy)[0];
    const nudge = body.map(bare).find((statement) => {
      const branches = statement.is('if') ? branchesOf(statement) : undefined;
      if (!result || !branches || !picksOneAmount(branches.condition, edit)) return false;
      return statementsOf(branches.taken).map(nudgedBy).includes(squeeze(result.text));
    });
    if (!nudge || !edit.fresh.includes(nudge)) return [];
    const name = nameOf(node);
    const evidence = `"${excerpt(nudge.text, 110)}" corrects the result of ${name} for a single amount.`;
    return { kind: 'hardcoded', file: edit.path, line: nudge.line, subject: `(hardcoded) ${name}`, evidence };
  });
}
