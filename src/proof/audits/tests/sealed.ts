import { bindingOf } from '../../syntax/expressions.ts';
import { parametersOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import type { Anatomy } from './anatomy.ts';

const BUILT_IN = /^(assert|expect|Math|Number|String|len|sum|min|max|abs|round|sorted|int|float|str)$/;

const isVariable = ({ kind, start, source }: Node) =>
  /identifier|^(this|import)$/.test(kind) && (source.text[start - 1] !== '.' || source.text[start - 2] === '.');

function declaredBy(node: Node): string[] {
  if (node.is('function')) return parametersOf(node);
  const target = node.is('declaration') || node.language === 'python' ? bindingOf(node)?.target.text : undefined;
  return target?.split(/, ?/) ?? [];
}

/** Whether a test names nothing but its own variables and the language's basics, and so reaches none of the project. */
export function isSealedOff({ test: { run }, assertions }: Anatomy): boolean {
  const body = run.field('body');
  // Elsewhere, a method or a literal's type may be the project's without its name showing.
  if (!body || !/^(js|python)$/.test(run.language) || assertions.some(({ strength }) => strength !== 'exact'))
    return false;
  const nodes = body.walk();
  // JSX calls a runtime that it does not name.
  if (nodes.some(({ kind }) => kind.startsWith('jsx'))) return false;
  const own = nodes.flatMap(declaredBy);
  return nodes.filter(isVariable).every(({ text }) => own.includes(text) || BUILT_IN.test(text));
}
