import type { Gap } from '../../../engine/evidence.ts';
import type { Repo } from '../../../lib/repo.ts';
import { addedLines, type Change, type ChangedFile, lineOf } from '../../change/change.ts';
import { excerpt } from '../../findings.ts';
import { bindingOf, calledName, wordsIn } from '../../syntax/expressions.ts';
import { bodyOf, nameOf, parametersOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { projectTextHolding, sourceHolding } from '../source.ts';
import { isCalledUnnamed, peersIn } from './declared.ts';
import { functionsIn } from './functions.ts';
import { parse } from './parsed.ts';

const MOST_PARAMETERS = 10;
const HAS_DEFAULT = /default_parameter|assignment_pattern|object_pattern/;
const FLAG =
  /\.(?:add_argument|option)\((?:["']-\w["'], )?["'](?:-\w, )?--(?!no-|help|version)([a-z][\w-]+)(?!.*\bdest=).*\);?$/;

/** Whether a function chooses its own parameters. One that is handed on, or is one of a family, may have to take more. */
async function choosesParameters(repo: Repo, change: Change, node: Node): Promise<boolean> {
  const [owner, root = node] = [nameOf(node), node.ancestors.at(-1)];
  const isOneOfFamily = peersIn(root)(node).length > 1 && parametersOf(node).length > 1;
  if (node.ancestors.some((above) => above.is('function')) || node.field('receiver') || isOneOfFamily) return false;
  const texts = await sourceHolding(repo, change, [owner]);
  const lines = [...texts.values()].flatMap((text) => text.split('\n'));
  const mentions = lines.filter(
    (line) => wordsIn(line).includes(owner) && !/^\s*(import|from|export \{|\/\/|#|\*)/.test(line),
  );
  const namesakes = functionsIn(texts).filter((other) => nameOf(other.node) === owner && other.node.kind === node.kind);
  // With no caller in the project, a framework may be the caller.
  return namesakes.length === 1 && mentions.length > 1 && mentions.every((line) => line.includes(`${owner}(`));
}

/** A new parameter that its function's body never reads. */
async function unreadParameters(repo: Repo, change: Change, file: ChangedFile): Promise<Gap[]> {
  const old = new Set(wordsIn(file.before ?? ''));
  const functions = parse(file.path, file.after ?? '').all('function');
  const unread = functions.flatMap((node) => {
    const [list, owner] = [node.field('parameters'), nameOf(node)];
    const read = new Set(wordsIn(node.field('body')?.text ?? ''));
    const isAbstract = bodyOf(node).every(({ text }) => /^(pass|raise|throw)\b|^\.\.\./.test(text));
    if (!list || !owner || isAbstract || isCalledUnnamed(node) || read.has('arguments') || read.has('locals'))
      return [];
    return list.all('name').flatMap(({ text: name, line, parent }) => {
      const isValue = parent?.field('value', 'right')?.text === name && parent.parts[0]?.text !== name;
      const isOption = HAS_DEFAULT.test(parent?.kind ?? '') || old.has(owner);
      const isNew =
        addedLines(file).has(line) && !(old.has(owner) && old.has(name)) && parametersOf(node).includes(name);
      // In `{ password, ...rest }`, naming a field is how it is left out.
      const isLeftOut = parent?.kind === 'object_pattern' && parent.parts.some(({ kind }) => kind === 'rest_pattern');
      if (isValue || isLeftOut || !isNew || read.has(name) || /^(_|[A-Z]|(kw)?args$|ctx$)/.test(name)) return [];
      const evidence = `\`${owner}\` never reads its new parameter \`${name}\`, so passing it changes nothing.`;
      const gap: Gap = { kind: 'unfinished', file: file.path, line, evidence };
      return { gap, node, isOption: isOption && !old.has(name) };
    });
  });
  const gaps: Gap[] = [];
  for (const { gap, node, isOption } of unread.slice(0, MOST_PARAMETERS))
    if (isOption || (await choosesParameters(repo, change, node))) gaps.push(gap);
  return gaps;
}

/** The names that a binding gives. Where it unpacks a result, they count only if a new function here made it. */
function namesBound(node: Node, { before = '', after = '' }: ChangedFile): string[] {
  const { target, value } = bindingOf(node) ?? {};
  if (!target || !value?.is('call', 'operation') || /^(await )?using |^try/.test(node.parent?.text ?? '')) return [];
  if (target.is('name')) return [target.text];
  const declaration = new RegExp(`\\b(def|function) ${calledName(value).replaceAll('$', '\\$')}\\(`);
  const isOwn = /pattern/.test(target.kind) && declaration.test(after) && !declaration.test(before);
  return isOwn && target.parts.every((part) => part.is('name')) ? target.parts.map(({ text }) => text) : [];
}

/** A new local variable that holds what was worked out, and that nothing reads. */
function unreadResults(file: ChangedFile): Gap[] {
  // In Rust, a variable may hold a lock just by being there.
  if (file.path.endsWith('.rs')) return [];
  const bindings = parse(file.path, file.after ?? '').all('declaration', 'assignment');
  return bindings.flatMap((node): Gap | [] => {
    const owner = addedLines(file).has(node.line) && node.ancestors.find((above) => above.is('function', 'class'));
    if (!owner || !owner.is('function') || !(node.is('declaration') || node.language === 'python')) return [];
    const words = wordsIn(owner.text);
    const name = namesBound(node, file).find(
      (bound) => !/^(_|unused|ignored)/.test(bound) && words.indexOf(bound) === words.lastIndexOf(bound),
    );
    if (!name || words.includes('locals')) return [];
    const evidence = `${excerpt(node.text, 80)}\nNothing reads \`${name}\`, so this result changes nothing.`;
    return { kind: 'unfinished', file: file.path, line: node.line, evidence };
  });
}

/** A new command-line flag whose value no code reads. */
async function unreadFlags(repo: Repo, change: Change, file: ChangedFile): Promise<Gap[]> {
  const gaps: Gap[] = [];
  for (const [line, text] of addedLines(file)) {
    const flag = FLAG.exec(text)?.[1];
    const hasOwnName = /^\s*@.*--[\w/-]+["'],(?: ["']-\w["'],)? ["']\w+["']/.test(text);
    if (!flag || hasOwnName) continue;
    const names = [flag.replaceAll('-', '_'), flag.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase())];
    const source = `${file.after}\n${await projectTextHolding(repo, change, names)}`.replaceAll(text, '');
    if (/\bvars\(|__dict__/.test(source)) continue;
    // With argparse, only a field of the parsed arguments is the flag. A parameter of the same name is not.
    const read = text.includes('.add_argument(') ? (source.match(/(?<=[."'])\w+/g) ?? []) : wordsIn(source);
    if (read.some((word) => names.includes(word))) continue;
    const evidence = `No code reads the new flag \`--${flag}\`, so passing it changes nothing.`;
    gaps.push({ kind: 'unfinished', file: file.path, line, evidence });
  }
  return gaps;
}

/** A new subcommand that nothing names again, where each older one is named where it is carried out. */
async function unhandledCommands(repo: Repo, change: Change, file: ChangedFile): Promise<Gap[]> {
  const commandsIn = (text = '') => [...text.matchAll(/(?<=\.add_parser\(["'])[\w-]+/g)].flat();
  const older = commandsIn(file.before);
  const added = commandsIn(file.after).filter((name) => !older.includes(name));
  const text = older.length > 1 && added.length > 0 ? await projectTextHolding(repo, change, [...older, ...added]) : '';
  const isNamedAgain = (name: string) => text.split(/["']/).filter((part) => part === name).length > 1;
  return (older.every(isNamedAgain) && text ? added.filter((name) => !isNamedAgain(name)) : []).map((name) => {
    const [line = 1] = [...addedLines(file)].find(([, own]) => commandsIn(own).includes(name)) ?? [];
    return { kind: 'unfinished', file: file.path, line, evidence: `No code carries out the new command \`${name}\`.` };
  });
}

/** A variable of the environment that a document now offers and no code names, where code names the older ones. */
async function unreadVariables(repo: Repo, change: Change, file: ChangedFile): Promise<Gap[]> {
  const variablesIn = (text = '') => [...new Set(text.match(/\b[A-Z]+(_[A-Z\d]+)+\b/g))];
  const older = variablesIn(file.before);
  const gaps: Gap[] = [];
  for (const name of variablesIn(file.after)
    .filter((each) => !older.includes(each))
    .slice(0, MOST_PARAMETERS)) {
    const family = older.filter((other) => other.split('_')[0] === name.split('_')[0]);
    const text = family.length > 1 ? await projectTextHolding(repo, change, [name, ...family]) : '';
    if (!text || text.includes(name) || !family.every((other) => text.includes(other))) continue;
    const evidence = `No code reads \`${name}\`, so setting it changes nothing.`;
    gaps.push({ kind: 'unfinished', file: file.path, line: lineOf(file.after, name), evidence });
  }
  return gaps;
}

/** New parameters, flags, variables and results that are taken and then ignored. */
export async function unreadValues(repo: Repo, change: Change, source: ChangedFile[]): Promise<Gap[]> {
  const gaps: Gap[] = [];
  for (const file of source)
    gaps.push(
      ...(await unreadParameters(repo, change, file)),
      ...unreadResults(file),
      ...(await unreadFlags(repo, change, file)),
      ...(await unhandledCommands(repo, change, file)),
    );
  for (const file of change.files.filter(({ path }) => /(^|\/)readme\.\w+$/i.test(path)))
    gaps.push(...(await unreadVariables(repo, change, file)));
  return gaps;
}
