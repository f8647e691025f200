import type { Gap } from '../../../engine/evidence.ts';
import { listNames } from '../../../lib/format.ts';
import { groupBy } from '../../../lib/group-by.ts';
import type { Repo } from '../../../lib/repo.ts';
import { addedLines, type Change, type ChangedFile } from '../../change/change.ts';
import { bare, bindingOf, valueOf, wordsIn } from '../../syntax/expressions.ts';
import { enclosingFunction, isConstructor, nameOf, parametersOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { anyWord } from '../../syntax/words.ts';
import { IN_TEXT } from '../mutants/variant.ts';
import { sourceHolding } from '../source.ts';
import { parse } from './parsed.ts';

// The same names are often listed twice: an enum and the switch over it, a record's fields and the code that saves,
// loads or copies them. A name that joins only one of two such lists is half-built work.

const MOST_LISTS = 20;
/** Fewer names than this may be the same by chance. */
const FEWEST_TELLING = 3;
const DECLARES = /^(enum_body|enum_variant_list|field_declaration_list|const_declaration|union_type|class_body)$/;
const SWITCH = /^(switch_body|switch_block|expression_switch_statement|match_block)$/;
const SHORTHAND = 'shorthand_property_identifier';
const isStoring = anyWord(
  'save load dump dumps loads stringify parse serialize deserialize json dict config settings row record clone copy',
);
/** Such fields are kept out of copies on purpose. */
const isKeptOut = anyWord('password secret token hash cache');

interface List {
  /**
   * `declared`: an enum, a constant list, a record's fields or an object that a function makes. `cases`: a switch or
   * a constant table. `copy`: names that are each taken from the same name in one other object.
   */
  role: 'declared' | 'cases' | 'copy';
  /** Each name, and the item that holds it. */
  names: Map<string, Node>;
  scope: Node;
}

/** The name that an item of a list stands for. In `Status.PAID` and `this.paid`, it is the last part. */
function labelOf(given: Node): string | undefined {
  const item = bare(given);
  if (item.is('string')) return valueOf(item);
  if (IN_TEXT.test(item.kind)) return wordsIn(item.parts[0]?.text ?? '').at(-1);
  if (item.is('function', 'call', 'number', 'keyword') || /spread|splat/.test(item.kind)) return undefined;
  if (/^[\w$.:]+$/.test(item.text)) return wordsIn(item.text).at(-1);
  const label = item.field('name', 'declarator', 'property') ?? item.parts[0];
  return label && !item.is('list') ? labelOf(label) : undefined;
}

/** In `total: order.total`, `{ total }`, `${order.total}` and `self.total = int(data["total"])`: the object that the value is taken from. */
function originOf(item: Node): string | undefined {
  if (item.kind === SHORTHAND) return 'local names';
  if (IN_TEXT.test(item.kind)) return /^\$?\{(\w+)(\.\w+|\[["']\w+["']\])(:.*)?\}$/.exec(item.text)?.[1];
  const isPair = item.is('pair') || /^(keyword_argument|field_initializer)$/.test(item.kind);
  const [value, name] = [isPair ? item.parts[1] : bindingOf(item)?.value, labelOf(item)];
  if (!value || !name || !/^\w+$/.test(name)) return undefined;
  return new RegExp(`([\\w$.]+?)\\??(?:\\.${name}\\b(?!\\()|(?:\\[|\\.get\\()["']${name}["'])`).exec(value.text)?.[1];
}

/** Whether a literal fills a struct or is handed to a function, so that its like may well have other keys. */
function hasOptionalParts({ parent, parts }: Node): boolean {
  if (parent?.kind === 'composite_literal') return !/^(map)?\[/.test(parent.text);
  const isArgument = /^argument/.test(parent?.kind ?? '') && !parent?.parent?.text.startsWith('Object.freeze');
  return (
    (isArgument || /^(pair|array|list|literal_element)$/.test(parent?.kind ?? '')) &&
    parts.some((part) => part.is('pair'))
  );
}

function itemsOf(node: Node): [List['role'], Node[]][] {
  const owner = enclosingFunction(node);
  if (SWITCH.test(node.kind) || node.parent?.kind === 'match_statement')
    return [['cases', node.parts.filter((part) => part.is('case'))]];
  if (node.kind === 'union_type') return node.parent?.kind === node.kind ? [] : [['declared', node.all('string')]];
  if (DECLARES.test(node.kind) || (node.is('block') && node.parent?.is('class')))
    return [['declared', node.parts.filter((part) => !/definition$/.test(part.kind) || /field/.test(part.kind))]];
  if (node.is('function') && isConstructor(node))
    return [['declared', node.all('assignment').filter(({ text }) => /^(this|self)\./.test(text))]];
  if (!node.is('list') || (!owner && hasOptionalParts(node))) return [];
  const isTable = node.parts.some((part) => part.is('pair') || part.kind === SHORTHAND);
  if (owner)
    return isTable && (node.parent?.is('return', 'declaration') || isStoring(nameOf(owner)))
      ? [['declared', node.parts]]
      : [];
  return isTable || (node.parts.length >= FEWEST_TELLING && node.parts.every((part) => part.is('string')))
    ? [
        ['declared', node.parts],
        ['cases', node.parts],
      ]
    : [['declared', node.parts]];
}

function listsIn(root: Node): List[] {
  const nodes = root.walk();
  const listOf = (role: List['role'], items: Node[], holder: Node): List => ({
    role,
    names: new Map(items.flatMap((item) => [labelOf(item) ?? []].flat().map((name) => [name, item] as const))),
    scope: enclosingFunction(holder) ?? holder,
  });
  const copied = nodes.filter((node) => enclosingFunction(node) && originOf(node));
  const copies = groupBy(copied, (node) => `${enclosingFunction(node)?.start} ${originOf(node)}`);
  return [
    ...nodes.flatMap((node) => itemsOf(node).map(([role, items]) => listOf(role, items, node))),
    ...[...copies.values()].flatMap((items) => items.slice(0, 1).map((first) => listOf('copy', items, first))),
  ].filter(({ names }) => names.size > 0);
}

const holdsJust = ({ names }: List, wanted: string[]) =>
  names.size === wanted.length && wanted.every((name) => names.has(name));

interface Grown extends List {
  file: string;
  old: string[];
  added: string[];
}

function grownIn(file: ChangedFile): Grown[] {
  if (!file.before) return [];
  const known = new Set(file.before?.split(/[^\w$-]+/));
  const declaredIn = (text = '') => listsIn(parse(file.path, text)).filter(({ role }) => role === 'declared');
  const grown = declaredIn(file.after).flatMap((list) => {
    const added = [...list.names].flatMap(([name, { line }]) =>
      addedLines(file).has(line) && !known.has(name) ? name : [],
    );
    const old = [...list.names.keys()].filter((name) => !added.includes(name));
    return added.length > 0 && old.length > 0 ? { ...list, file: file.path, old, added } : [];
  });
  const before = grown.length > 0 ? declaredIn(file.before) : [];
  return grown.filter(({ old }) => before.some((list) => holdsJust(list, old)));
}

function isLeftBehind(twin: List, path: string, { old, added, scope, file }: Grown): boolean {
  if (twin.role === 'declared' || !holdsJust(twin, old)) return false;
  const words = wordsIn(twin.scope.text);
  // Few names may be the same by chance, so the two must be tied in another way too.
  const loadsWhatIsSaved = path === file && isStoring(nameOf(scope)) && /\b(loads?|parse)\(/.test(twin.scope.text);
  const isFetched = (name: string) => words.filter((word) => word === name).length > 1;
  if (twin.role === 'copy' && loadsWhatIsSaved) return !added.some(isFetched);
  const givesResult = /\breturn [^;]/.test(scope.text) || !scope.field('body')?.is('block');
  const takesResult = scope.is('function') && givesResult && words.includes(nameOf(scope));
  // A copy may be a view of some fields, unless it is made to store or clone the whole.
  const isWhole =
    twin.role === 'cases' ||
    (isStoring(nameOf(twin.scope)) && !added.every((name) => /^[_#]/.test(name) || isKeptOut(name)));
  return ((old.length > 1 && isWhole) || takesResult) && !added.some((name) => words.includes(name));
}

/** Whether a copy takes most of a record's older fields, while the new ones have no other way out. */
function isOnlyWayOut(twin: List, { old, added, scope, names }: Grown, texts: Map<string, string>): boolean {
  const taken = [...twin.names.keys()];
  const isText = [...twin.names.values()].every(({ kind }) => IN_TEXT.test(kind));
  const isView =
    taken.length >= Math.max(isText ? 2 : FEWEST_TELLING, (old.length * 2) / 3) &&
    taken.every((name) => old.includes(name));
  if (twin.role !== 'copy' || !isView || twin.scope.text === scope.text || added.some(isKeptOut)) return false;
  // What a caller gives is mostly meant to come back, where all the older fields do.
  const isGiven = (name: string) => parametersOf(scope).includes(name) && names.get(name)?.kind === SHORTHAND;
  if (taken.length === old.length && added.some(isGiven)) return !added.some((name) => twin.scope.text.includes(name));
  const maker = scope.is('function') ? nameOf(scope) : '';
  const lines = [...texts.values()].flatMap((text) => text.replace(scope.text, '').split('\n'));
  const reads = lines
    .filter((line) => !maker || !line.includes(`${maker}(`))
    .flatMap((line) => line.match(/(?<=[.{"'] ?)\w+/g) ?? []);
  return !added.some((name) => reads.includes(name));
}

/** The fields that new lines put on an existing object, as in `link.paused = true` and `{ ...link, paused }`. */
function fieldsSetIn(file: ChangedFile) {
  const known = new Set(wordsIn(file.before ?? ''));
  return [...addedLines(file)].flatMap(([line, text]) => {
    const [, spread, set, assigned, other] =
      /\{ \.\.\.(\w+), (\w+)\b|^(\w+)(?:\.|\[["'])(\w+)(?:["']\])? = /.exec(text) ?? [];
    const [object, name] = [spread ?? assigned, set ?? other];
    if (!object || !name || known.has(name) || /^(this|self)$/.test(object) || /^_/.test(name) || isKeptOut(name))
      return [];
    const read = (file.before ?? '').matchAll(new RegExp(`(?<=\\b${object}(\\.|\\[["']))\\w+`, 'g'));
    return { file: file.path, line, name, older: new Set([...read].map(([field]) => field)) };
  });
}

/** A new field of an object, where the code that saves such objects names each field and not this one. */
export async function unsavedFields(repo: Repo, change: Change, source: ChangedFile[]): Promise<Gap[]> {
  const gaps: Gap[] = [];
  const fields = source
    .flatMap(fieldsSetIn)
    .slice(0, MOST_LISTS)
    .filter(({ older }) => older.size > 1);
  const savers = fields.length > 0 ? await sourceHolding(repo, change, ['JSON.stringify(', 'json.dump']) : [];
  for (const { file, line, name, older } of fields) {
    for (const [path, text] of savers) {
      if (text.includes(name) || ![...older].every((field) => text.includes(field))) continue;
      const saver = listsIn(parse(path, text)).find(
        ({ role, names, scope }) =>
          role === 'copy' && isStoring(nameOf(scope)) && [...older].every((field) => names.has(field)),
      );
      const evidence =
        saver && `\`${nameOf(saver.scope)}\` (${path}:${saver.scope.line}) does not save the new \`${name}\`.`;
      if (evidence) gaps.push({ kind: 'unfinished', file, line, evidence });
    }
  }
  return gaps;
}

/** New names in a list, where another list held the same names and did not get them. */
export async function listsLeftBehind(repo: Repo, change: Change, source: ChangedFile[]): Promise<Gap[]> {
  const grown = source.flatMap(grownIn).slice(0, MOST_LISTS);
  const longest = grown.map(({ old }) => old.reduce((a, b) => (b.length > a.length ? b : a)));
  const texts = await sourceHolding(repo, change, [...longest, ...grown.flatMap(({ added }) => added)]);
  const lists = new Map<string, List[]>();
  return grown.flatMap((list): Gap | [] => {
    const { file, old, added, names } = list;
    for (const [path, text] of texts) {
      if (old.filter((name) => text.includes(name)).length < (old.length * 2) / 3) continue;
      lists.set(path, lists.get(path) ?? listsIn(parse(path, text)));
      const twin = lists
        .get(path)
        ?.find((other) => isLeftBehind(other, path, list) || isOnlyWayOut(other, list, texts));
      if (!twin) continue;
      const [news, others] = [added, [...twin.names.keys()]].map(listNames);
      const evidence = `${path}:${[...twin.names.values()][0]?.line} deals with ${others}, and not with the new ${news}.`;
      return { kind: 'unfinished', file, line: names.get(added[0] ?? '')?.line ?? 1, evidence };
    }
    return [];
  });
}
