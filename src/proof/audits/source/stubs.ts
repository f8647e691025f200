import { type Draft, excerpt } from '../../findings.ts';
import { bare, calleeOf, valueOf, wordsIn } from '../../syntax/expressions.ts';
import { bodyOf, enclosingFunction, leadOf, nameOf, parametersOf, returnedBy } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import type { ChangedFunction, SourceEdit } from './edit.ts';

const UNFINISHED =
  /\b(TODO|FIXME|XXX)\b|\b(stub(bed)?|placeholder|for now|not (yet )?implemented|implement (this|me|later)|temporar(y|ily)|dummy)\b/i;
const CONFESSION =
  /\b(TODO|FIXME)\b\W*(actually |really )?implement(\W*$| (this|me|it|properly|later|the real|real|actual))|\bin a real (implementation|app|system)|(placeholder|stub|fake|dummy) implementation|hard-?coded? .{0,30}\btests?\b|\b(to (make|get|keep)|so( that)?) (the )?tests? (will |to )?(pass|green|happy)|\bto (satisfy|pass) the tests?\b/i;
const NOT_IMPLEMENTED = /not[ _]?(yet[ _]?)?implemented|unimplemented|\btodo\b|implement me/i;
const ABSTRACT = /abstract|\bABC|Protocol|Base|Interface|Mixin|overload|overrid|subclass|^(pub )?trait /i;
const DELIBERATE = /no_?op|nop\b|null|default|always|never|const|identity|fallback|empty|fake|mock|dummy|^on[A-Z_]/i;
const EMPTY_VALUE =
  /^(\[\]|\{\}|\(\)|None|Ok\(\(\)\)|vec!\[\]|(String|Vec|Default)::(new|default)\(\)|(List|Map)\.of\(\)|-\d+|[\w"]+,\s*nil)$/;

const ownerOf = (node: Node) => node.ancestors.find((above) => above.is('class', 'list', 'function'));
const isMethod = (node: Node) => /^method_/.test(node.kind) || Boolean(ownerOf(node)?.is('class', 'list'));
const headOf = (node?: Node) => node?.source.text.slice(node.start, node.field('body')?.start) ?? '';

function isAbstract(node: Node): boolean {
  const decorated = node.parent?.kind === 'decorated_definition' ? node.parent : node;
  return isMethod(node) && ABSTRACT.test(headOf(ownerOf(node)) + decorated.text.replace(/@Override/, ''));
}

const givesUp = (node: Node) =>
  (node.is('throw') || (node.is('call') && /^(panic!?|todo!|unimplemented!|errors\.New)$/.test(calleeOf(node)))) &&
  NOT_IMPLEMENTED.test(node.text);

/** A body that does nothing with what it is given. */
function idleness(node: Node): string | undefined {
  const body = bodyOf(node).filter(
    ({ text }) => !/^(let )?_ = \w+;?$|^(void|del) \w+|^(console\.\w+|print|log\w*\.\w+)\(/.test(text),
  );
  const [only] = body;
  if (body.length > 1 || !node.field('body')) return undefined;
  if (!only || /^(pass|\.\.\.|return;?)$/.test(only.text)) return 'does nothing';
  const result = returnedBy(only);
  if (!result) return undefined;
  const isFixed = valueOf(result) !== undefined || EMPTY_VALUE.test(result.text);
  const isEcho = parametersOf(node).includes(result.text.replace(/\.(to_string|to_owned|clone|into)\(\)$|, nil$/, ''));
  return isFixed || isEcho ? `only returns ${excerpt(result.text, 40)}` : undefined;
}

/** A method may have to fit an interface, and a function may be a deliberate default. */
function isIdleByDesign(node: Node): boolean {
  const head = headOf(ownerOf(node)) + (node.parent?.kind === 'decorated_definition' ? '@' : headOf(node));
  const fitsInterface =
    /@|\b(implements|extends|for)\b|^class \w+\(|^func \(/.test(head) || ownerOf(node)?.is('list', 'function');
  return Boolean(fitsInterface) || DELIBERATE.test(`${nameOf(node)} ${headOf(ownerOf(node))}`) || isAbstract(node);
}

export function describeFunction({ path, existed }: SourceEdit, node: Node): ChangedFunction {
  const name = nameOf(node);
  const used = new Set(bodyOf(node).flatMap((statement) => wordsIn(returnedBy(statement)?.text ?? '')));
  const ignored = parametersOf(node).filter((parameter) => !used.has(parameter));
  const how = ignored.length > 0 && !isIdleByDesign(node) ? idleness(node) : undefined;
  const isPlain = !isMethod(node) || /\bstatic\b/.test(headOf(node));
  const isGlaring =
    isPlain && !existed(name) && how?.startsWith('only') && ignored.some((parameter) => !parameter.startsWith('_'));
  const idle = how ? { how, isGlaring: Boolean(isGlaring) && !/\/\/go:build|cfg\(/.test(node.source.text) } : undefined;
  return { file: path, name, line: node.line, isNew: !existed(name), isMethod: isMethod(node), idle };
}

function stubIn(node: Node, { fresh }: SourceEdit): string | undefined {
  if (isAbstract(node)) return undefined;
  const body = bodyOf(node);
  const surrender = fresh.find((inner) => node.contains(inner) && givesUp(inner) && enclosingFunction(inner) === node);
  if (surrender) {
    const isWhole = body.length === 1 && (bare(body[0] ?? node) === surrender || body[0]?.is('return'));
    const isPutOff = /\b(todo|yet|later)\b/i.test(surrender.text);
    // A method that only refuses is how many languages spell an abstract one.
    if (isPutOff || (isWhole && !isMethod(node))) return `ends in "${excerpt(surrender.text, 80)}"`;
  }
  const statement = node.parent?.kind === 'export_statement' ? node.parent : node;
  const notes = [...leadOf(statement), ...node.all('comment')].filter((note) => fresh.includes(note));
  const confession = notes.find(({ text }) => CONFESSION.test(text));
  if (confession) return `says "${excerpt(confession.text, 100)}"`;
  const note = notes.find(({ text }) => UNFINISHED.test(text));
  const idle = note && idleness(node);
  return idle && `${idle}, and says "${excerpt(note.text, 100)}"`;
}

export function stubsIn(edit: SourceEdit, functions: Node[]): Draft[] {
  return functions.flatMap((node) => {
    const why = stubIn(node, edit);
    const subject = nameOf(node);
    return why
      ? { kind: 'stub', file: edit.path, line: node.line, subject, evidence: `${subject} is unfinished: it ${why}.` }
      : [];
  });
}
