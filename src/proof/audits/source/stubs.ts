import { type Draft, excerpt } from '../../findings.ts';
import { bare, bindingsIn, calleeOf, resolved, wordsIn } from '../../syntax/expressions.ts';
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

const isMaking = (call: Node) =>
  /^([A-Z]\w*|.*\.(to_string|to_owned|clone|into))$/.test(calleeOf(call)) && call.language === 'rust';

/** Whether code does more than put literals and its own parameters together. */
const computes = (code: Node) =>
  code.walk().some((node) => {
    if (node.is('call')) return !isMaking(node);
    if (node.is('name'))
      return (
        !isParameter(node) &&
        !node.parent?.is('declaration', 'assignment') &&
        !(node.parent?.is('call') && isMaking(node.parent))
      );
    const isInert =
      node.is('string', 'number', 'keyword', 'list', 'pair', 'wrapper', 'declaration', 'assignment') ||
      /^(string_|argument|composite|lexical|slice_type|type_identifier)|_content$/.test(node.kind);
    return (
      !isInert &&
      !node.ancestors.some((above) => above.is('call') && code.contains(above) && above.parts[0]?.contains(node))
    );
  });

const isParameter = (name: Node) =>
  name.ancestors.some((above) => above.is('function') && parametersOf(above).includes(name.text));

/** A body that does nothing with what it is given. */
function idleness(node: Node): string | undefined {
  const body = bodyOf(node).filter(
    ({ text }) => !/^(let )?_ = \w+;?$|^(void|del) \w+|^(console\.\w+|print|log\w*\.\w+)\(/.test(text),
  );
  const last = body.at(-1);
  if (
    !node.field('body') ||
    body.slice(0, -1).some((statement) => !statement.all('declaration', 'assignment')[0] || computes(statement))
  )
    return undefined;
  if (!last || (body.length === 1 && /^(pass|\.\.\.|return;?)$/.test(last.text))) return 'does nothing';
  const returned = returnedBy(last);
  const result = returned && resolved(returned, bindingsIn(body.flatMap((statement) => statement.walk())));
  if (!result || (body.length > 1 && (body.length > 2 || result === returned))) return undefined;
  return computes(result) && !EMPTY_VALUE.test(result.text) ? undefined : `only returns ${excerpt(result.text, 40)}`;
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
  const body = bodyOf(node);
  const used = new Set(
    body
      .slice(-2)
      .flatMap((statement) => (/^(let )?_ =|^(void|del) /.test(statement.text) ? [] : wordsIn(statement.text))),
  );
  const ignored = parametersOf(node).filter((parameter) => !used.has(parameter));
  const isEcho = body.length === 1 && parametersOf(node).includes((body[0] && returnedBy(body[0])?.text) ?? '');
  const how = (ignored.length > 0 || isEcho) && body.length < 5 && !isIdleByDesign(node) ? idleness(node) : undefined;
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
  const isAlone = ({ parent }: Node) => parent?.is('block') && parent.parts.length === 0 && parent.parent?.is('if');
  const gap = notes.find((remark) => /\b(TODO|FIXME)\b/.test(remark.text) && isAlone(remark));
  if (gap) return `has a branch that holds only "${excerpt(gap.text, 100)}"`;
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
