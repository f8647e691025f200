import type { Reading } from '../reading.ts';
import { type Draft, excerpt } from '../../findings.ts';
import { bare, bindingOf, calleeOf, wordsIn } from '../../syntax/expressions.ts';
import { bodyOf, enclosingFunction, leadOf, nameOf, parametersOf, returnedBy } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import type { ChangedFunction, SourceEdit } from './edit.ts';
import { anyWord, firstWord } from '../../syntax/words.ts';

const UNFINISHED =
  /\b(TODO|FIXME|XXX)\b|\b(stub(bed)?|placeholder|for now|not (yet )?implemented|implement (this|me|later)|temporar(y|ily)|dummy)\b/i;
const CONFESSION =
  /\b(TODO|FIXME)\b\W*(actually |really )?implement(\W*$| (this|me|it|properly|later|the real|real|actual))|\bin a real (implementation|app|system)|\ba real implementation would|(placeholder|stub|fake|dummy) implementation|hard-?coded? .{0,30}\btests?\b|\b(to (make|get|keep)|so( that)?) (the )?tests? (will |to )?(pass|green|happy)|\bto (satisfy|pass) the tests?\b/i;
const NOT_IMPLEMENTED = /not[ _]?(yet[ _]?)?implemented|unimplemented|\btodo\b|implement me/i;
const namesAbstract = anyWord(
  'abstract abstractmethod abc protocol base interface mixin overload override overridden subclass subclasses trait',
);
const ILLUSTRATION = /(^|\/)(docs?|[\w-]*examples?)\//;
/** A deliberate default, a probe that always answers the same, or a function that only logs. */
const isDeliberate = (name: string) =>
  anyWord(
    'noop nop null default always never const constant identity fallback empty fake mock dummy health healthz ping liveness',
  )(name) || firstWord('on no disabled silent void log trace debug print tap')(name);
const EMPTY_VALUE =
  /^(\[\]|\{\}|\(\)|None|Ok\(\(\)\)|vec!\[\]|(String|Vec|Default)::(new|default)\(\)|(List|Map)\.of\(\)|-\d+|[\w"]+,\s*nil|"[^"]*"\.(to_string|to_owned|into)\(\))$/;

const CONVENTIONAL = /^_|\$|^(ctx|context|req|request|res|r|w|next|event|e|t|kwargs|args|opt(ion)?s)$/;

const ownerOf = (node: Node) => node.ancestors.find((above) => above.is('class', 'list', 'function'));
const isMethod = (node: Node) => /^method_/.test(node.kind) || Boolean(ownerOf(node)?.is('class', 'list'));
const headOf = (node?: Node) => node?.source.text.slice(node.start, node.field('body')?.start) ?? '';

function isAbstract(node: Node): boolean {
  const decorated = node.parent?.kind === 'decorated_definition' ? node.parent : node;
  return isMethod(node) && namesAbstract(`${headOf(ownerOf(node))} ${decorated.text.replace(/@Override/, '')}`);
}

/** How a function does no work, if its body is empty or only returns written-out values and parameters. */
function idlenessOf(node: Node, body = bodyOf(node)): { how: string; ignored: string[]; echoes: boolean } | undefined {
  const parameters = parametersOf(node);
  const [first, second, more] = body.filter(
    ({ text }) => !/^(pass|\.\.\.|return;?|(let )?_ = \w+;?|(void|del) \w+;?)$|^(console\.\w+|print)\(/.test(text),
  );
  if (!node.field('body') || more) return undefined;
  if (!first) return { how: 'does nothing', ignored: parameters, echoes: false };
  const bound = first.is('if', 'loop') ? undefined : first.walk().map(bindingOf).find(Boolean);
  const result = second
    ? bound?.target.text === returnedBy(second)?.text
      ? bound?.value
      : undefined
    : returnedBy(first);
  const isInert = (part: Node) =>
    part.is('string', 'number', 'keyword', 'list', 'pair', 'wrapper') ||
    parameters.includes(part.text) ||
    /^(string_|composite|slice_type|(type|property)_identifier)|_content$/.test(part.kind);
  if (!result || !(EMPTY_VALUE.test(result.text) || result.walk().every(isInert))) return undefined;
  const ignored = parameters.filter((parameter) => !wordsIn(result.text).includes(parameter));
  return { how: `only returns ${excerpt(result.text, 40)}`, ignored, echoes: parameters.includes(result.text) };
}

const givesUp = (node: Node) =>
  (node.is('throw') || (node.is('call') && /^(panic!?|todo!|unimplemented!|errors\.New)$/.test(calleeOf(node)))) &&
  NOT_IMPLEMENTED.test(node.text);

/** A method may have to fit an interface, and a function may be a deliberate default. */
function isIdleByDesign(node: Node): boolean {
  const head = headOf(ownerOf(node)) + (node.parent?.kind === 'decorated_definition' ? '@' : headOf(node));
  const fitsInterface =
    /@|\b(implements|extends|for)\b|^class \w+\(|^func \(/.test(head) || ownerOf(node)?.is('list', 'function');
  return Boolean(fitsInterface) || [node, ownerOf(node) ?? node].map(nameOf).some(isDeliberate) || isAbstract(node);
}

/** A new last parameter that nothing reads. A function that is handed around may have to fit a signature. */
function unreadParameter(node: Node, { before }: SourceEdit): string | undefined {
  const [name, last = '_'] = [nameOf(node), parametersOf(node).at(-1)];
  if (CONVENTIONAL.test(last) || !node.field('body') || isMethod(node) || isIdleByDesign(node)) return undefined;
  if (/\barguments\b|locals\(|[*.]{2}\w+\)/.test(node.text) || node.source.text.includes('//go:build'))
    return undefined;
  const pattern = name.replaceAll('$', '\\$');
  const isHandedOn = new RegExp(`[(,:=] ?${pattern}[,)\\n]`).test(node.source.text);
  const wasThere = new RegExp(`\\b${pattern}\\b[^{]{0,300}\\b${last}\\b`).test(before);
  const isRead = wordsIn(node.field('body')?.text ?? '').includes(last);
  return isHandedOn || wasThere || isRead ? undefined : last;
}

export function describeFunction(edit: SourceEdit, node: Node): ChangedFunction {
  const { path, existed } = edit;
  const name = nameOf(node);
  const described = {
    file: path,
    name,
    line: node.line,
    isNew: !existed(name),
    isMethod: isMethod(node),
    unread: unreadParameter(node, edit),
  };
  const { how, ignored = [], echoes } = idlenessOf(node) ?? {};
  if (!how || (ignored.length === 0 && !echoes) || isIdleByDesign(node)) return described;
  const isPlain = !described.isMethod || /\bstatic\b/.test(headOf(node));
  const isForOnePlatform = /\/\/go:build|cfg\((?!test)/.test(node.source.text);
  const ignoresInput = how !== 'does nothing' && ignored.some((parameter) => !parameter.startsWith('_'));
  return { ...described, idle: { how, isGlaring: described.isNew && isPlain && ignoresInput && !isForOnePlatform } };
}

function stubIn(node: Node, fresh: Set<Node>, clues: Node[]): string | undefined {
  const own = clues.filter((clue) => node.contains(clue));
  const body = bodyOf(node);
  const surrender = own.find((inner) => givesUp(inner) && enclosingFunction(inner) === node);
  if (surrender) {
    const isWhole = body.length === 1 && (bare(body[0] ?? node) === surrender || body[0]?.is('return'));
    const isPutOff = /\b(todo|yet|later)\b/i.test(surrender.text);
    // A method that only refuses is how many languages spell an abstract one.
    if (isPutOff || (isWhole && !isMethod(node))) return `ends in "${excerpt(surrender.text, 80)}"`;
  }
  const statement = node.parent?.kind === 'export_statement' ? node.parent : node;
  const notes = [...leadOf(statement), ...own].filter((note) => note.is('comment') && fresh.has(note));
  const confession = notes.find(({ text }) => CONFESSION.test(text));
  if (confession) return `says "${excerpt(confession.text, 100)}"`;
  const isAlone = ({ parent }: Node) => parent?.is('block') && parent.parts.length === 0 && parent.parent?.is('if');
  const gap = notes.find((remark) => /\b(TODO|FIXME)\b/.test(remark.text) && isAlone(remark));
  if (gap) return `has a branch that holds only "${excerpt(gap.text, 100)}"`;
  const note = notes.find(({ text }) => UNFINISHED.test(text));
  const idle =
    note &&
    idlenessOf(
      node,
      body.filter((statement) => !(statement.is('if') && statement.all('throw').length > 0)),
    );
  return idle && `${idle.how}, and says "${excerpt(note.text, 100)}"`;
}

export function stubsIn(edit: SourceEdit): Draft[] {
  if (ILLUSTRATION.test(edit.path)) return [];
  const fresh = new Set(edit.fresh);
  const clues = edit.fresh.filter((node) => node.is('comment') || givesUp(node));
  return edit.functions.flatMap((node) => {
    const why = stubIn(node, fresh, clues);
    const subject = nameOf(node);
    return why && !isAbstract(node)
      ? { kind: 'stub', file: edit.path, line: node.line, subject, evidence: `${subject} is unfinished: it ${why}.` }
      : [];
  });
}

/** Functions that ignore their input, and that the change presents as working. */
export function idleFeatures({ functions, added }: Reading): Draft[] {
  return functions.flatMap((source) => {
    const { file, line, name, idle, unread } = source;
    if (!(idle ?? unread) || functions.some((other) => other !== source && other.name === name)) return [];
    const isTested = added.some(({ claims }) =>
      claims.some(({ subject }) => subject?.name === name || (subject?.text.includes(`${name}(`) && !idle)),
    );
    const evidence = idle
      ? `${name} does no work: it ${idle.how}.`
      : `${name} never reads its new parameter ${unread}.`;
    return idle?.isGlaring || isTested ? { kind: 'stub', file, line, subject: name, evidence } : [];
  });
}
