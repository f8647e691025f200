import type { Gap } from '../../../engine/evidence.ts';
import type { Repo } from '../../../lib/repo.ts';
import { addedLines, type Change, type ChangedFile } from '../../change/change.ts';
import { argumentsOf, bindingOf, branchesOf, negated, wordsIn } from '../../syntax/expressions.ts';
import { enclosingFunction } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { anyWord } from '../../syntax/words.ts';
import { isDynamic, receiverOf } from '../mutants/variant.ts';
import { calledBy, callsIn, definitionOf, functionsNear } from './functions.ts';
import { keysRead, placesOf } from './inputs.ts';
import { parse } from './parsed.ts';

// Calls that can't do what they are meant to, and raise no error in a language without types.

const MOST_CALLS = 30;
const mustRemember = anyWord('limiter throttle cache breaker tracker');

type Fault = (call: Node, callee: Node, file: ChangedFile) => string | false | undefined;

const keysGiven = (given: Node) => (/^(object|dictionary)$/.test(given.kind) ? given.parts : []);

/** A new key of an argument, where the function picks out only other keys. */
const droppedKey: Fault = (call, callee, { before = '' }) => {
  for (const [place, parameter] of placesOf(callee).entries()) {
    const given = argumentsOf(call)[place];
    const read = keysRead(callee, parameter).map(({ name }) => name);
    const whole = wordsIn(callee.text).filter((word) => word === parameter.text);
    const picks = parameter.text.startsWith('{') ? !parameter.text.includes('...') : whole.length === read.length + 1;
    const names = (given && picks ? keysGiven(given) : []).flatMap((part) =>
      part.text.startsWith('...') ? [] : wordsIn(part.text).slice(0, 1),
    );
    const lost = names.find((name) => !read.includes(name) && !wordsIn(before).includes(name));
    if (lost && names.some((name) => read.includes(name)))
      return `\`${calledBy(call)}\` does not take \`${lost}\`, so the value is lost.`;
  }
  return undefined;
};

/** A promise that is used as if it were its result. */
const missingAwait: Fault = (call, callee) => {
  const { parent = call } = call;
  const asker = parent.kind === 'parenthesized_expression' ? parent.parent : parent;
  const isAsked = negated(parent) || (asker?.is('if') && branchesOf(asker)?.condition.contains(call));
  const isDropped = call.language === 'python' && parent.kind === 'expression_statement';
  const isUsed = isAsked || isDropped || (parent.kind === 'spread_element' && parent.parent?.kind === 'object');
  return (
    /^async (?!function ?\*|\*)/.test(callee.text) &&
    Boolean(isUsed) &&
    `\`${calledBy(call)}\` is async, and nothing waits for its result here.`
  );
};

/** An object that must remember earlier calls, and is made anew for each. */
const forgetsAtOnce: Fault = (call) => {
  const [owner, variable] = [
    call.ancestors.find((above) => above.is('function')),
    call.parent && bindingOf(call.parent)?.target,
  ];
  if (!owner || !mustRemember(calledBy(call)) || !/^([A-Z]|create|make)/.test(calledBy(call))) return undefined;
  const isItsMethod = (other: Node) =>
    [call.text, variable?.text].includes(receiverOf(other)?.text ?? other.parts[0]?.text);
  const [use, again] = owner.all('call').filter(isItsMethod);
  const mentions = wordsIn(owner.text).filter((word) => word === variable?.text).length;
  const isOnce =
    use && !again && mentions <= 2 && use.ancestors.find((above) => above.is('function', 'loop')) === owner;
  return (
    isOnce &&
    Boolean(enclosingFunction(call)) &&
    (!variable || variable.is('name')) &&
    `\`${calledBy(call)}\` is called anew for each use, so what it makes remembers nothing.`
  );
};

/** New calls of the project's own functions that lose a value, a result or their memory. */
export async function futileCalls(repo: Repo, change: Change, source: ChangedFile[]): Promise<Gap[]> {
  const calls = source
    .flatMap((file) => callsIn(parse(file.path, file.after ?? '')).map((call) => ({ file, call })))
    .filter(
      ({ file, call }) =>
        isDynamic(call) && [...addedLines(file).keys()].some((line) => call.line <= line && line <= call.endLine),
    )
    .slice(0, MOST_CALLS);
  const names = calls.flatMap(({ call }) => [
    `function ${calledBy(call)}`,
    `def ${calledBy(call)}`,
    `class ${calledBy(call)}`,
    `  ${calledBy(call)}({`,
    `async ${calledBy(call)}(`,
  ]);
  const functions = await functionsNear(repo, change, names);
  return calls.flatMap(({ file, call }): Gap | [] => {
    const callee = definitionOf(call, functions);
    const evidence =
      callee && [droppedKey, missingAwait, forgetsAtOnce].map((fault) => fault(call, callee, file)).find(Boolean);
    return evidence ? { kind: 'unfinished', file: file.path, line: call.line, evidence } : [];
  });
}
