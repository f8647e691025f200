import { basename } from 'node:path';
import { groupBy } from '../../../lib/group-by.ts';
import { addedLines, type ChangedFile } from '../../change/change.ts';
import { bare, bindingOf, wordsIn } from '../../syntax/expressions.ts';
import {
  attributesOf,
  enclosingFunction,
  isConstructor,
  nameOf,
  ownNodes,
  parametersOf,
} from '../../syntax/functions.ts';
import { languageOf } from '../../syntax/languages.ts';
import { rustTestItems } from '../../syntax/tests.ts';
import type { Node } from '../../syntax/tree.ts';
import { anyWord, firstWord } from '../../syntax/words.ts';
import { parse } from './parsed.ts';
import { writesIn } from './writes.ts';

const isSettings = anyWord('settings setting config configuration options defaults flags');
const isPreparing = firstWord('normalise normalize sanitise sanitize validate escape redact');

/** Something new that the project's own code ought to use. */
export interface Declared {
  file: string;
  line: number;
  name: string;
  /**
   * `state`: a flag or a set that an object keeps.
   * `helper`: a function that only refuses or prepares input for other code. `command`: one that changes what it is
   * given. `query`: one that reads the same thing as older functions beside it.
   */
  role: 'setting' | 'state' | 'helper' | 'command' | 'query' | 'other';
  isPrivate: boolean;
  /** The older functions of its file that take the same parameters. */
  peers?: string[];
  /** A function that belongs to no class or object. */
  isFree?: boolean;
  /** A method of an object that a function makes. */
  isMember?: boolean;
  isGoField?: boolean;
  /** The lines of its file that don't count as using it. */
  isOwn: (line: number) => boolean;
}

function roleOf(node: Node, before: string): Declared['role'] {
  const own = ownNodes(node);
  const parameters = parametersOf(node);
  // What it looks up in its input counts as input too.
  const found = own.flatMap((part) => {
    const { target, value } = bindingOf(part) ?? {};
    const isLookUp = value && /^[\w.]+(\.(find|get)\(|\[[^:]*\]$)/.test(value.text);
    return target && isLookUp && parameters.includes(wordsIn(value.text)[0] ?? '') ? target.text : [];
  });
  const given = [...parameters, ...found];
  const changesInput = own.some((part) => {
    const isEffect = part.kind === 'expression_statement' || part.kind === 'delete_statement';
    return (
      isEffect &&
      given.includes(wordsIn(bare(part).text.replace(/^(delete|del) /, ''))[0] ?? '') &&
      /[.[]/.test(part.text.split(/[ (]/, 2).join(''))
    );
  });
  if (changesInput) return 'command';
  const answers = own.some((part) => part.is('return') && part.parts.length > 0);
  const acts = own.some((part) => part.kind === 'expression_statement' && bare(part).is('call'));
  if ((!answers && !acts && own.some((part) => part.is('throw'))) || (before && isPreparing(nameOf(node))))
    return 'helper';
  return [',', ')'].some((end) => before.includes(`(${parameters[0]}${end}`)) ? 'query' : 'other';
}

const isCommandMethod = (node: Node) =>
  node.is('function') &&
  (writesIn(node).length > 0 || !ownNodes(node).some((part) => part.is('return') && part.parts.length > 0));

/** For each function of a file, the names of those that take the same parameters. */
export function peersIn(root: Node): (node: Node) => string[] {
  const keyOf = (node: Node) => parametersOf(node).join();
  const names = new Map([...groupBy(root.all('function'), keyOf)].map(([key, alike]) => [key, alike.map(nameOf)]));
  return (node) => (keyOf(node) && names.get(keyOf(node))) || [];
}

function isPrivate(node: Node, name: string): boolean {
  if (node.language === 'go') return /^[a-z]/.test(name);
  if (node.language === 'rust') return !node.text.startsWith('pub ');
  return node.language === 'java' ? !/\b(public|protected)\b/.test(node.parts[0]?.text ?? '') : name.startsWith('_');
}

/** A framework or an interface may call it without naming it. */
export function isCalledUnnamed(node: Node): boolean {
  const owner = node.ancestors.find((above) => above.is('class', 'function', 'list'));
  const isMarked =
    node.parent?.kind === 'decorated_definition' || node.text.startsWith('@') || attributesOf(node).length > 0;
  // A method of a class with no parent is only called by its name.
  const isPlainClass = owner?.is('class') && /^(class|impl) \w+( extends EventEmitter)?\s*[{:]/.test(owner.text);
  const isMethod =
    (owner && !isPlainClass && node.language !== 'java') ||
    (node.language === 'go' && node.kind === 'method_declaration' && /^[A-Z]/.test(nameOf(node)));
  return (
    isMarked ||
    Boolean(isMethod) ||
    /^export default/.test(node.parent?.text ?? '') ||
    /^(main|init|constructor|to[A-Z]\w+|then|__\w+__)$/.test(nameOf(node))
  );
}

function settingAt(node: Node, path: string): string | undefined {
  const isPair = node.is('pair') || node.kind === 'shorthand_property_identifier';
  const key =
    isPair || node.kind === 'field_declaration'
      ? (node.field('name', 'declarator') ?? node.parts[0] ?? node)
      : bindingOf(node)?.target;
  const holder = node.ancestors
    .slice(0, 4)
    .find(
      (above) => above.is('pair', 'class', 'declaration', 'assignment') || /^(type_spec|struct_item)$/.test(above.kind),
    );
  const holderName = (holder?.field('name') ?? holder?.parts[0])?.text ?? '';
  // What a function puts together is mostly for some other library to read.
  const isPutTogether = holder && !holder.is('pair') && !/^(settings|config|defaults)$/.test(holderName);
  const isLocal = (!isPair || isPutTogether) && node.ancestors.some((above) => above.is('function'));
  const isSetting = holder
    ? isSettings(holderName) && !/^(opts|options)$/.test(holderName)
    : isSettings(basename(path));
  const [name, more] = wordsIn(key?.text ?? '');
  return isSetting && !isLocal && !more ? name : undefined;
}

/** A flag or a set is kept in order to be asked. A list may be a record for others to read. */
const stateAt = (node: Node) =>
  node.is('assignment') && isConstructor(enclosingFunction(node) ?? node)
    ? /^(?:this|self)\.(\w+) = (?:[fF]alse|set\(\)|new Set\(\))$/.exec(node.text)?.[1]
    : undefined;

/** The new functions, classes and settings of a file. */
export function declaredIn(file: ChangedFile): Declared[] {
  const { path, before = '', after = '' } = file;
  const added = addedLines(file);
  const old = new Set(wordsIn(before));
  if (!languageOf(path)) {
    return [...added].flatMap(([line, text]) => {
      const name = /^"?(\w{4,})"?\s*[:=]\s*[^\s{[]/.exec(text)?.[1];
      return name && !old.has(name)
        ? { file: path, line, name, role: 'setting', isPrivate: true, isOwn: () => true }
        : [];
    });
  }
  const root = parse(path, after);
  const peersOf = peersIn(root);
  const tests = path.endsWith('.rs') ? rustTestItems(root).flat() : [];
  const isTest = (line: number) => tests.some((item) => item.line <= line && line <= item.endLine);
  return root
    .walk((node) => !isTest(node.line))
    .filter((node) => added.has(node.line) && !isTest(node.line))
    .flatMap((node): Declared | [] => {
      const isCode = node.is('function') || /^class_(declaration|definition)$/.test(node.kind);
      // A method of an object that a function makes is only known to be called by name if its neighbours are.
      const isMember = node.kind === 'method_definition' && Boolean(node.parent?.parent?.is('return'));
      const name = isCode
        ? (isMember || !isCalledUnnamed(node)) && nameOf(node)
        : (stateAt(node) ?? settingAt(node, path));
      if (!name || old.has(name)) return [];
      // The function that hands back the settings may check them, which is no use of them.
      const own = (!isCode && node.ancestors.some((above) => above.is('return')) && enclosingFunction(node)) || node;
      const isOwn = (line: number) => (own.line <= line && line <= own.endLine) || isTest(line);
      const isFree = node.is('function') && !isMember && !node.ancestors.some((above) => above.is('class'));
      const ofValue = stateAt(node) ? 'state' : 'setting';
      const role = isFree ? roleOf(node, before) : !isCode ? ofValue : isCommandMethod(node) ? 'command' : 'other';

      const isGoField = node.language === 'go' && node.kind === 'field_declaration';
      const neighbours = isMember ? (node.parent?.parts.map(nameOf) ?? []) : isFree ? peersOf(node) : [];
      const peers = neighbours.filter((peer) => old.has(peer));
      return {
        file: path,
        line: node.line,
        name,
        role,
        isPrivate: isPrivate(node, name),
        peers,
        isFree,
        isMember,
        isGoField,
        isOwn,
      };
    });
}
