import { excerpt } from '../../findings.ts';
import { argumentsOf, calledName, statementsOf } from '../../syntax/expressions.ts';
import type { Node } from '../../syntax/tree.ts';
import { lineBefore } from '../places.ts';
import { code, type Operator, receiverOf, renamed, replace, type Variant } from './variant.ts';

/** A loop that stops after its first round. */
export const loops: Operator = (node) => {
  const needs = node.is('loop') ? statementsOf(node.field('body')).slice(0, 1) : [];
  const once = (splice: Variant['splice'], diff?: string): Variant[] => [
    { kind: 'loop', splice, diff, needs, lesson: 'No test needs more than the first round here.' },
  ];
  if (/^continue_(statement|expression)$/.test(node.kind) && /^continue;?$/.test(node.text)) {
    const isInSwitch = node.ancestors.find((above) => above.is('loop', 'case'))?.is('case');
    const splice = replace(node, node.text.replace('continue', 'break'));
    return isInSwitch
      ? []
      : [{ kind: 'loop', splice, lesson: 'No test has an item that counts after one that is skipped.' }];
  }
  if (node.kind === 'for_in_clause') {
    const list = node.field('right');
    return list
      ? once(replace(list, `[*${list.kind === 'conditional_expression' ? `(${list.text})` : list.text}][:1]`))
      : [];
  }
  // `totals[key] += x` as `totals[key] = x`, which passes where no key comes twice.
  const [total, step] = /^(augmented_assignment|compound_assignment|assignment)/.test(node.kind) ? node.parts : [];
  if (total && step && /\]$|or_(insert|default)/.test(total.text) && node.ancestors.some((above) => above.is('loop'))) {
    const between = { start: total.end, end: step.start };
    if (node.source.text.slice(between.start, between.end).trim() === '+=')
      return [
        {
          kind: 'loop',
          splice: replace(between, node.language === 'rust' ? ' = 0 + ' : ' = '),
          shown: ' = ',
          lesson: `No test adds to the same ${code(total)} twice.`,
        },
      ];
  }
  if (node.is('call')) {
    const [pattern] = calledName(node) === 'replace' ? argumentsOf(node) : [];
    // A pattern with an anchor matches once anyway.
    if (pattern?.kind === 'regex' && /^\/(?!\^).*[^$]\/\w*g\w*$/.test(pattern.text)) {
      const splice = replace(pattern, pattern.text.replace(/g(?=\w*$)/, ''));
      return [{ kind: 'loop', splice, lesson: `No test has input that ${code(pattern)} matches twice.` }];
    }
    if (calledName(node) === 'replaceAll' && argumentsOf(node)[0]?.kind !== 'regex')
      return [renamed('loop', node, node.language === 'java' ? 'replaceFirst' : 'replace')];
    const [list, name] = [receiverOf(node), calledName(node)];
    const after = (end: number, text: string) => once(replace({ start: end, end }, text));
    if (
      list &&
      node.language === 'js' &&
      /^(map|flatMap|forEach|reduce|some|every)$/.test(name) &&
      argumentsOf(node).length > 0
    )
      return after(list.end, '.slice(0, 1)');
    const isChained = node.parent?.start === node.start && argumentsOf(node).length === 0;
    if (
      isChained &&
      node.language === 'rust' &&
      /^(iter|iter_mut|into_iter|lines|chars|values|split_whitespace)$/.test(name)
    )
      return after(node.end, '.take(1)');
    return isChained && node.language === 'java' && name === 'stream' ? after(node.end, '.limit(1)') : [];
  }
  const body = node.is('loop') ? node.field('body') : undefined;
  const splice = body && withBreak(body);
  if (!body || !splice) return [];
  const head = excerpt(node.source.text.slice(node.start, body.start).replace(/#.*/g, ''), 100);
  const [before, after] = node.language === 'python' ? ['…', '…; break'] : ['{ … }', '{ …; break }'];
  return once(splice, `- ${head} ${before}\n+ ${head} ${after}`);
};

/** A block that ends by leaving its loop. Undefined where it has a way out already. */
function withBreak(body: Node): Variant['splice'] | undefined {
  const last = statementsOf(body).at(-1);
  if (!last || /^(return|break|continue|throw|raise)\b/.test(last.text)) return undefined;
  if (body.language !== 'python') {
    const inner = body.is('block') ? body.text.slice(1, -1) : body.text;
    return replace(body, `{${inner}\n${body.language === 'go' ? '' : ';'}break; }`);
  }
  const lead = lineBefore(last);
  return replace({ start: last.end, end: last.end }, lead.trim() ? '; break' : `\n${lead}break`);
}

/** A loop that stops at an item which fails, where it goes on, or the other way round. */
export const failedRounds: Operator = (node) => {
  const isInLoop = node.is('catch') && node.ancestors.find((above) => above.is('loop', 'case', 'function'))?.is('loop');
  const body = isInLoop ? node.parts.at(-1) : undefined;
  const needs = statementsOf(body);
  const last = needs.at(-1);
  if (!body || !last) return [];
  const lesson = 'No test has an item after one that fails.';
  if (/^break;?$/.test(last.text))
    return [{ kind: 'loop', splice: replace(last, last.text.replace('break', 'continue')), lesson, needs }];
  const [splice, head] = [withBreak(body), excerpt(node.source.text.slice(node.start, body.start))];
  return splice ? [{ kind: 'loop', splice, lesson, needs, diff: `- ${head} …\n+ ${head} …; break` }] : [];
};
