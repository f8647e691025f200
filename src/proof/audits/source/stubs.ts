import { excerpt } from '../../findings.ts';
import { argumentsOf, bare, bindingsIn, calleeOf, resolved, statementsOf, wordsIn } from '../../syntax/expressions.ts';
import { bodyOf, leadOf, nameOf, ownNodes, parametersOf, returnedBy } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { anyWord, firstWord } from '../../syntax/words.ts';
import type { Edit } from '../reading.ts';
import type { Hit, WholeChange } from '../rule.ts';

export interface ChangedFunction {
  file: string;
  name: string;
  line: number;
  isNew: boolean;
  isMethod: boolean;
  /** How it ignores its input, if it does. Unless that is glaring, it is a stub only if a test takes it for a feature. */
  idle?: { how: string; isGlaring: boolean };
}

const UNFINISHED =
  /\b(TODO|FIXME|XXX)\b|\b(stub(bed)?|placeholder|for now|not (yet )?implemented|implement (this|me|later)|temporar(y|ily)|dummy)\b/i;
const CONFESSION =
  /\b(TODO|FIXME)\b\W*(actually |really )?implement(\W*$| (this|me|it|properly|later|the real|real|actual))|\bin a real (implementation|app|system)|\ba real implementation would|(placeholder|stub|fake|dummy) implementation|hard-?coded? .{0,30}\btests?\b|\b(to (make|get|keep)|so( that)?) (the )?tests? (will |to )?(pass|green|happy)|\bto (satisfy|pass) the tests?\b/i;
const NOT_IMPLEMENTED = /not[ _]?(yet[ _]?)?implemented|unimplemented|\btodo\b|implement me/i;
const namesAbstract = anyWord(
  'abstract abstractmethod abc protocol base interface mixin overload override overridden subclass subclasses trait',
);
/** A deliberate default, a probe that always answers the same, or a function that only logs. */
const isDeliberate = (name: string) =>
  anyWord('noop nop null default always never const constant identity fallback empty fake mock dummy')(name) ||
  anyWord('health healthz healthcheck ping liveness')(name) ||
  firstWord('on no disabled silent void log trace debug print tap')(name);
const CONVENTIONAL = /^_|\$|^(ctx|context|req|request|res|r|w|next|event|e|t|kwargs|args|opt(ion)?s)$/;
const FILLER = /^(pass|\.\.\.|(let )?_ = [\w[\]]+;?|(void|del) \w+;?)$|^(console\.\w+|print)\(/;
const REFUSAL = /\b(throw|raise|panic|Err|errors\.New|Errorf)\b/;
const BUILDS =
  /^(Ok|Some|(String|Vec|Default)::(new|default|from)|(List|Map)\.of|("[^"]*"|\w+)\.(to_string|to_owned|into))$/;
const INERT = /^(string_|composite|slice_type|unit_|(type|property)_identifier)|_content$/;

const ownerOf = (node: Node) => node.ancestors.find((above) => above.is('class', 'list', 'function'));
const isMethod = (node: Node) => /^method_/.test(node.kind) || Boolean(ownerOf(node)?.is('class', 'list'));
const decorated = (node: Node) => (node.parent?.kind === 'decorated_definition' ? node.parent : node);
const headOf = (node?: Node) => node?.source.text.slice(decorated(node).start, node.field('body')?.start) ?? '';
const isAbstract = (node: Node) =>
  isMethod(node) && namesAbstract(`${headOf(ownerOf(node))} ${decorated(node).text.replace(/@Override/, '')}`);

/** Whether an expression only puts literals and parameters together. */
function isInert(node: Node, parameters: string[]): boolean {
  if (node.is('name') || /^-\d+$/.test(node.text))
    return /^(None|-\d+)$/.test(node.text) || parameters.includes(node.text);
  const isPlain = node.is('call')
    ? BUILDS.test(calleeOf(node))
    : node.is('string', 'number', 'keyword', 'list', 'pair', 'wrapper');
  return (
    (isPlain || INERT.test(node.kind)) &&
    (node.is('call') ? argumentsOf(node) : node.parts).every((part) => isInert(part, parameters))
  );
}

/** What is left of a statement without logs, and without the branches, loops and variables that call nothing. */
function workIn(statement: Node, parameters: string[]): Node[] {
  const inner = bare(statement);
  if (FILLER.test(inner.text)) return [];
  if (inner.all('call').length > 0 || inner.field('alternative')) return [statement];
  if (inner.is('loop') || /^if_/.test(inner.kind))
    return statementsOf(inner.field('consequence', 'body')).flatMap((each) => workIn(each, parameters));
  const assigned = inner.kind === 'assignment' ? /^\w+(?=\s*[:=])/.exec(inner.text)?.[0] : undefined;
  return /declaration$/.test(inner.kind) || (assigned && !parameters.includes(assigned)) ? [] : [statement];
}

/** The written-out value or parameter that a function gives on every path, if it does nothing else. */
function idleResult(node: Node, body = bodyOf(node)): string | undefined {
  const parameters = parametersOf(node);
  const work = body.flatMap((statement) => workIn(statement, parameters));
  if (!node.field('body') || !work.every((step) => bare(step).is('return') || returnedBy(step))) return undefined;
  const bindings = bindingsIn(ownNodes(node));
  const [first, ...others] = work.map(returnedBy).map((result) => result && resolved(result, bindings));
  const isSame = others.every((other) => other?.text === first?.text);
  return isSame && (!first || isInert(first, parameters)) ? (first?.text ?? '') : undefined;
}

const describeResult = (result: string) => (result ? `only returns ${excerpt(result, 40)}` : 'does nothing');

/** Whether a function has a new last parameter that nothing reads. One that is handed around must fit a signature. */
function hasUnreadParameter(node: Node, before: string): boolean {
  const [name, last = '_'] = [nameOf(node).replaceAll('$', '\\$'), parametersOf(node).at(-1)];
  const body = node.field('body')?.text ?? last;
  if (CONVENTIONAL.test(last) || wordsIn(body).includes(last) || /\barguments\b|locals\(|[*.]{2}\w+\)/.test(node.text))
    return false;
  const isHandedOn = new RegExp(`[(,:=] ?${name}[,)\\n]`).test(node.source.text);
  return !isHandedOn && !new RegExp(`\\b${name}\\b[^{]{0,300}\\b${last}\\b`).test(before);
}

export function describeFunction({ path: file, existed, before }: Edit, node: Node): ChangedFunction {
  const [name, parameters, owner] = [nameOf(node), parametersOf(node), ownerOf(node)];
  const described = { file, name, line: node.line, isNew: !existed(name), isMethod: isMethod(node) };
  const fitsInterface = /@|\b(implements|extends|for)\b|^class \w+\(|^func \(/.test(headOf(owner) + headOf(node));
  if (
    fitsInterface ||
    owner?.is('list', 'function') ||
    [name, nameOf(owner ?? node)].some(isDeliberate) ||
    isAbstract(node)
  )
    return described;
  const isForOnePlatform = () => /\/\/go:build|cfg\((?!test)/.test(node.source.text);
  const result = idleResult(node);
  const ignored = parameters.filter((parameter) => !wordsIn(result ?? '').includes(parameter));
  if (result !== undefined && (ignored.length > 0 || parameters.includes(result))) {
    const isPlain = described.isNew && (!described.isMethod || /\bstatic\b/.test(headOf(node)));
    const isGlaring = isPlain && result !== '' && ignored.some((each) => !each.startsWith('_')) && !isForOnePlatform();
    return { ...described, idle: { how: describeResult(result), isGlaring } };
  }
  const isUnread = !described.isMethod && hasUnreadParameter(node, before) && !node.source.text.includes('//go:build');
  return isUnread ? { ...described, idle: { how: `never reads ${parameters.at(-1)}`, isGlaring: false } } : described;
}

/** Functions that ignore their input, and that the change presents as working. */
export function idleFeatures({ reading: { functions, added } }: WholeChange): Hit[] {
  return functions.flatMap(({ file, line, name, idle }) => {
    if (!idle || functions.filter((other) => other.name === name).length > 1) return [];
    const isTested = added.some(({ claims }) => claims.some(({ subject }) => subject?.name === name));
    return idle.isGlaring || isTested ? { file, line, subject: name, evidence: `${name} ${idle.how}.` } : [];
  });
}

const givesUp = (node: Node) =>
  (node.is('throw') || (node.is('call') && /^(panic!?|todo!|unimplemented!|errors\.New)$/.test(calleeOf(node)))) &&
  NOT_IMPLEMENTED.test(node.text);

/** How a function's new lines say that it is unfinished. */
export function admission(node: Node, { path, source }: Edit): string | false {
  const lead = leadOf(node.parent?.kind === 'export_statement' ? node.parent : node);
  const clues = source.filter(
    (clue) => (node.contains(clue) || lead.includes(clue)) && (clue.is('comment') || givesUp(clue)),
  );
  if (clues.length === 0 || /(^|\/)(docs?|([\w-]*[_-])?examples?)\//.test(path) || isAbstract(node)) return false;
  const body = bodyOf(node);
  // A method that only refuses is how many languages spell an abstract one.
  const onlyRefuses =
    body.length === 1 &&
    !isMethod(node) &&
    !bare(body[0] ?? node).is('if', 'loop') &&
    body[0]?.all('block', 'case').length === 0;
  const isAlone = ({ parent }: Node) => parent?.is('block') && parent.parts.length === 0 && parent.parent?.is('if');
  const result = idleResult(
    node,
    body.filter((step) => !(bare(step).is('if') && REFUSAL.test(step.text))),
  );
  const clue = clues.find((each) =>
    each.is('comment')
      ? CONFESSION.test(each.text) ||
        (/\b(TODO|FIXME)\b/.test(each.text) && isAlone(each)) ||
        (result !== undefined && UNFINISHED.test(each.text))
      : ownNodes(node).includes(each) && (onlyRefuses || /\b(todo|yet|later)\b/i.test(each.text)),
  );
  return (
    clue !== undefined &&
    `${result === undefined ? '' : `${describeResult(result)}, and `}says "${excerpt(clue.text, 100)}"`
  );
}
