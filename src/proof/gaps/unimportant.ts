import {
  bare,
  bindingOf,
  branchesOf,
  calledName,
  calleeOf,
  squeeze,
  statementsOf,
  wordsIn,
} from '../syntax/expressions.ts';
import { attributesOf, leadOf, nameOf, parametersOf } from '../syntax/functions.ts';
import type { Node } from '../syntax/tree.ts';
import { anyWord } from '../syntax/words.ts';

// Code that careful people leave untested on purpose. Reporting it would bury the gaps that matter.

const LOG_OBJECT =
  /^_*(\w*(Log|_log|Logger|_logger)|log|logger|logging|console|slog|tracing|warnings|debug|metrics|telemetry|span|stderr)$/i;
const LOG_CALL =
  /^_*(log|debug|trace|warn(_\w+)?|print|e?println|eprint|dbg|debug_assert\w*|printStackTrace|logf|debugf|info)$/;
const HOUSEKEEPING =
  /(^|\.)(close|flush|sleep|R?Lock|R?Unlock|Close|Flush|Sleep|Grow|Stop|Done|Helper|clear(Timeout|Interval)|unref|captureStackTrace|setPrototypeOf|shrink_to_fit|reserve_exact)$|^(cancel|drop|Object\.freeze|assert(_eq|_ne)?!?|assert\.\w+)$|(lock|Lock|mutex)(\(\))?\.(un)?lock$/;
const SIZE_HINT = /^(make|with_capacity|ensureCapacity|StringBuilder)$/;
const ERROR_TEXT = /^(Errorf|New|Wrapf?|expect|panic|bail|anyhow|context|\w*(Error|Exception))$/;
const ONLY_SHOWS = /^(__repr__|__str__|toString|hashCode|fmt|String|GoString|Error|description)$/;
const ASKS_HOW_IT_RUNS =
  /^(el)?if \(?(__name__ ==|sys\.version_info|(\w+\.)?TYPE_CHECKING|require\.main ===|import\.meta\.(main|url ===)|process\.argv\[1\] ===)/;
const ASKS_FOR_SYSTEM =
  /\b((process|sys|navigator)\??\.platform|os\.name|runtime\.GOOS|[iI]s_?[wW]indows|IS_WINDOWS)\b|\btypeof (window|document|process|[A-Z]\w*) [=!]==? .(undefined|function)\b/;
const NAMES_OTHER_VERSION = /\b(python|node(\.js)?|go|java) ?[<>]=? ?v?\d|\bpolyfill\b/i;
const CANNOT_HAPPEN = /^(unreachable|unimplemented|todo|AssertionError|NotImplementedError|assertNever|assert_never)$/;

/** Whether a name stands for something that only changes speed or output for developers. */
export const isTuning = anyWord('buffer capacity cache encoding verbose debug concurrency stacklevel logger');
const isRecordOfEvents = anyWord('audit event events change history ledger journal');
const isCacheWord = anyWord('cache cached caches caching memo memoize memoized memoise memoised');
const saysUnreachable = (text: string) =>
  anyWord('unreachable impossible defensive defensively invariant exhaustive')(text) ||
  /\b(never|cannot|can't|can not|should not|shouldn't) (happen|occur|be reached|get here|fail)|\b(not reachable|internal error|illegal state|just in case|sanity check)|pragma: no cover|(istanbul|[cv]8) ignore/i.test(
    text,
  );

export const isFunction = (node: Node) =>
  node.is('function') || /^(constructor_declaration|generator_function)$/.test(node.kind);

/** The parameters of all the functions that a node stands in. */
export const parametersAround = (node: Node) => node.ancestors.filter(isFunction).flatMap(parametersOf);

const calleeName = (node: Node) =>
  node.kind === 'macro_invocation' ? (wordsIn(node.parts[0]?.text ?? '').at(-1) ?? '') : calledName(node);

function isLog(node: Node): boolean {
  if (!node.is('call') && node.kind !== 'macro_invocation') return false;
  const names = wordsIn(node.is('call') ? calleeOf(node).replace(/\(.*\)/s, '') : (node.parts[0]?.text ?? ''));
  // An audit log, or a list that is called a log, is a feature.
  if (names.slice(0, -1).some(isRecordOfEvents) || /^(push|append)$/.test(calleeName(node))) return false;
  const prints = /^(fmt\.Print|fmt\.Fprint\w*\(os\.Stderr|System\.(out|err)\.)/.test(node.text);
  const isBareLog = LOG_CALL.test(calleeName(node)) && !/^(Math|math|np)$/.test(names[0] ?? '');
  return (
    prints ||
    isBareLog ||
    names.slice(0, -1).some((name) => LOG_OBJECT.test(name) && (!/log$/i.test(name) || isLogName(name)))
  );
}

/** `log` and `requestLog`, but not `catalog`. */
const isLogName = anyWord('log slog');

/** The names in a function that stand for a cache, or for what was read from one. */
function cacheNames(owner: Node): Set<string> {
  const nodes = owner.walk();
  const bindings = nodes.flatMap((node) => bindingOf(node) ?? []);
  const local = new Set([...parametersOf(owner), ...bindings.map(({ target }) => target.text)]);
  // Whatever its name, a map that a function fills and answers from is a cache.
  const filled = [...owner.text.matchAll(/([\w.#$]+)(?:\.(?:set|put|insert)\(|\[[^\]\n]+\] = )/g)].map(
    ([, map = '']) => map,
  );
  const readsFrom = (text: string, map: string) => text.startsWith(`${map}.get(`) || text.startsWith(`${map}[`);
  const results = nodes.flatMap((node) => (node.is('return') ? (node.parts[0]?.text ?? []) : []));
  const answers = (map: string) =>
    results.some(
      (result) =>
        readsFrom(result, map) ||
        bindings.some(({ target, value }) => wordsIn(target.text)[0] === result && readsFrom(value.text, map)),
    );
  const isAsked = (map: string) =>
    nodes.some((node) => node.is('if') && headOf(node).includes(map)) ||
    bindings.some(({ value }) => readsFrom(squeeze(value.text), map) && value.text.split(/\?\?|\|\||\+/).length === 1);
  const maps = filled.filter(
    (map) => !local.has(wordsIn(map)[0] ?? '') && answers(map) && isAsked(map) && !/\+=|\+ 1\b/.test(owner.text),
  );
  const names = new Set([...wordsIn(owner.text).filter(isCacheWord), ...maps.flatMap((map) => wordsIn(map).slice(-1))]);
  const read = bindings.filter(
    ({ value }) => !isFunction(value) && wordsIn(value.text).some((word) => names.has(word)),
  );
  return new Set([...names, ...read.flatMap(({ target }) => wordsIn(target.text).map((word) => `?${word}`))]);
}

const headOf = (node: Node) =>
  node.source.text.slice(node.start, node.is('if') ? branchesOf(node)?.taken.start : node.end);

const knownCaches = new WeakMap<Node, Set<string>>();

function isCaching(node: Node): boolean {
  const owner = node.ancestors.find(isFunction);
  if (!owner) return false;
  const names = knownCaches.get(owner) ?? cacheNames(owner);
  knownCaches.set(owner, names);
  const words = wordsIn(node.is('if') ? (branchesOf(node)?.condition.text ?? '') : node.text);
  return words.some((word) => names.has(word) || (node.is('if') && names.has(`?${word}`)));
}

function remarksOn(node: Node): string {
  const rest = node.source.text.slice(node.end, node.end + 200).split('\n', 1)[0] ?? '';
  const lead = [node, ...(node.parent?.start === node.start ? [node.parent] : [])].flatMap(leadOf);
  return [...[...lead, ...node.all('comment')].map(({ text }) => text), /(\/\/|#).*/.exec(rest)?.[0]].join(' ');
}

const isExit = (node: Node) =>
  bare(node).is('return', 'throw') || /^(continue|break|panic|unreachable)\b/.test(node.text);

/** Whether the comment on a Go function tells callers that they can find the cause in its errors. */
export const promisesToWrap = (node: Node): boolean =>
  node.language === 'go' &&
  node.ancestors
    .filter(isFunction)
    .flatMap(leadOf)
    .some(({ text }) => /\b(wrap(s|ped|ping)|errors\.(Is|As))\b/.test(text));

/** A way out that is marked as unreachable, or that only hands an error on. */
function isDefensive(statements: Node[]): boolean {
  const last = statements.at(-1);
  if (!last || !isExit(last) || !statements.slice(0, -1).every(isUnimportant)) return false;
  const handsOn =
    /^(return (.*, )?err|return (?!.*\bErr[A-Z]).*(Errorf|Wrapf?)\(.*\berr\b.*\)|throw (e|err|error);?|raise|Err\(e(rr)?\))$/.test(
      last.text,
    );
  return (handsOn && !promisesToWrap(last)) || wordsIn(last.text).some((word) => CANNOT_HAPPEN.test(word));
}

/** Whether the comments on a way out say that it is never taken. */
function isSaidUnreachable(guard: Node, statements: Node[]): boolean {
  const last = statements.at(-1);
  if (!last || !isExit(last)) return false;
  const remarks = remarksOn(guard.is('if') && branchesOf(guard)?.otherwise ? last : guard);
  const isSure = /\b(never|always|guarantee\w*|ensures?|cannot|can't)\b|\balready (check|validat|reject|handl|ruled)/i;
  return (
    saysUnreachable(`${remarks} ${last.text}`) ||
    (isSure.test(remarks) && (!guard.is('if') || asksOnlyAboutLocals(guard)))
  );
}

/** A caller can't choose what such a guard sees. */
function asksOnlyAboutLocals(guard: Node): boolean {
  const given = parametersAround(guard);
  return !wordsIn(branchesOf(guard)?.condition.text ?? '').some((word) => [...given, 'self', 'this'].includes(word));
}

/** Whether a statement only works out a local value for logs, or for the wording of an error. */
function onlyWords(node: Node): boolean {
  const { target, value } = bindingOf(node.kind === 'lexical_declaration' ? (node.parts[0] ?? node) : node) ?? {};
  const owner = target?.is('name') && value && !isFunction(value) ? node.ancestors.find(isFunction) : undefined;
  // A call in the value may have an effect of its own.
  if (!owner || !value?.walk().some((part) => part.is('string')) || value.is('call') || value.is('list')) return false;
  const uses = owner.all('name').filter((name) => name.text === target?.text && name !== target);
  return uses.length > 0 && uses.every((use) => isWording(use) || use.ancestors.some(isLog));
}

/** A function takes its way of waiting as a parameter so that tests can see the waits. */
const isGivenWait = (call: Node) => calleeOf(call) === 'sleep' && parametersAround(call).includes('sleep');

/** Whether no test should be asked for this statement, or for anything in it. */
export function isUnimportant(statement: Node): boolean {
  const node = bare(statement);
  if (isLog(node) || /^(defer|assert|pass)_statement$/.test(node.kind)) return true;
  if (node.kind === 'ellipsis' || /^(\w+) = (list|tuple|Array\.from)\(\1\)$/.test(node.text)) return true;
  if (node.is('call') && HOUSEKEEPING.test(calleeOf(node))) return !isGivenWait(node);
  if (
    /^this\.(name|message) = /.test(node.text) &&
    node.ancestors.some((above) => above.is('class') && /^class \w*Error\b/.test(above.text))
  )
    return true;
  const branches = node.is('if') ? branchesOf(node) : undefined;
  if (!branches)
    return node.is('throw', 'return', 'call') && isDefensive([node]) && !/^(return|throw e|raise$)/.test(node.text);
  const taken = statementsOf(branches.taken);
  return !branches.otherwise && !node.field('initializer') && (taken.every(isUnimportant) || isDefensive(taken));
}

/** Whether a statement that no test reaches is one that no test could be expected to reach. */
export function isOutOfReach(statement: Node): boolean {
  const holder = statement.ancestors.find((above) => !above.is('block'));
  if (!holder) return false;
  const siblings = statement.parent?.is('block') ? statementsOf(statement.parent) : [statement];
  // Tests seldom start a program, unless they can give it arguments.
  const main = statement.ancestors.find((above) => isFunction(above) && nameOf(above) === 'main');
  if (main && (main.language === 'java' || parametersOf(main).length === 0)) return true;
  // Tests run on one version of the language.
  if (leadOf(holder).some(({ text }) => NAMES_OTHER_VERSION.test(text))) return true;
  const isLastResort = /^(switch_default|default_case)$/.test(holder.kind) || holder.text.startsWith('default');
  const givesUp = /^(throw new (Error|IllegalStateException)\b|panic)/.test(statement.text);
  return (
    (isLastResort && givesUp) ||
    (!isFunction(holder) && (isDefensive(siblings) || isSaidUnreachable(holder, siblings))) ||
    (isDefensive([statement]) && !statement.is('return')) ||
    (isExit(statement) && saysUnreachable(`${remarksOn(statement)} ${statement.text}`))
  );
}

/** Whether the search for gaps should stay out of this node. `isAboutCaching` holds in a file whose job that is. */
export function isLeftAlone(node: Node, isStatement: boolean, isAboutCaching: boolean): boolean {
  if (node.is('import', 'comment') || /^(decorator|type_annotation|attribute_item|annotation)$/.test(node.kind))
    return true;
  if (node.language === 'rust' && /_item$|statement$/.test(node.kind)) {
    if (/^(pub\S* )?const fn/.test(node.text) || attributesOf(node).some(({ text }) => text.startsWith('#[cfg')))
      return true;
  }
  // A probe can't stand in what the compiler evaluates.
  if (/^(const|static)_item$/.test(node.kind)) return !node.field('value')?.is('number');
  if (node.is('if') && ASKS_HOW_IT_RUNS.test(node.text)) return true;
  // Tests run on one system, so they can't take both ways.
  if (node.is('if') && ASKS_FOR_SYSTEM.test(headOf(node))) return true;
  if (isFunction(node)) return ONLY_SHOWS.test(nameOf(node));
  if (isStatement && (isUnimportant(node) || onlyWords(bare(node)))) return true;
  const isEffect =
    isStatement && (bare(node).is('call', 'assignment') || (bare(node).is('if') && !/\belse\b/.test(node.text)));
  if (isEffect && !isAboutCaching && !bare(node).is('if') && bindingOf(bare(node))?.target.is('name')) return false;
  if (isEffect && !isAboutCaching && isCaching(bare(node))) return true;
  return isLog(node) || (node.is('call') && SIZE_HINT.test(calledName(node)));
}

export const isAboutCaching = (path: string) => isCacheWord(path) || anyWord('lru ttl')(path);

/** Whether a node only helps to word an error. */
export const isWording = (node: Node): boolean =>
  node.ancestors.some(
    (above) =>
      /^(arguments|argument_list)$/.test(above.kind) &&
      !node.is('pair') &&
      node.kind !== 'keyword_argument' &&
      (above.parent?.parent?.is('throw') || (above.parent?.is('call') && ERROR_TEXT.test(calledName(above.parent)))),
  );
