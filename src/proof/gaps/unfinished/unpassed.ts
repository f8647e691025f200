import type { Gap } from '../../../engine/evidence.ts';
import type { Repo } from '../../../lib/repo.ts';
import type { Change, ChangedFile } from '../../change/change.ts';
import { argumentsOf, bare, calledName, valueOf, wordsIn } from '../../syntax/expressions.ts';
import { bodyOf, isConstructor, nameOf, parametersOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { anyWord } from '../../syntax/words.ts';
import { isDynamic } from '../mutants/variant.ts';
import { projectTextHolding, sourceHolding } from '../source.ts';
import { calledShare } from './callers.ts';
import { isCalledUnnamed } from './declared.ts';
import { calledBy, calleeFor, callsIn } from './functions.ts';
import { keysRead, lacksKey, placesOf } from './inputs.ts';
import { hasDispatcher, isLibrary } from './library.ts';
import { parse } from './parsed.ts';

const MOST_INPUTS = 20;
const isFromOutside = anyWord('now today clock time random env timeout delay');
const SWITCHED_OFF = /= ?(0|false|False|null|None)$/;

/** Something that a function newly takes from its callers: a parameter, or a key of one. */
interface Input {
  path: string;
  line: number;
  /** What callers call: the function, or the class of a constructor. */
  callee: string;
  name: string;
  place: number;
  isKey: boolean;
}

/** Whether a parameter is there so that tests can replace a clock or a service. */
function isForTests(owner: Node, name: string): boolean {
  const declared = owner
    .field('parameters')
    ?.all('name')
    .find(({ text }) => text === name);
  const usual = declared?.parent?.field('value', 'right');
  const isService = usual && !usual.is('keyword', 'list') && valueOf(usual) === undefined;
  return Boolean(isService) || isFromOutside(name) || owner.all('call').some((call) => calledName(call) === name);
}

function inputsIn({ path, before = '', after = '' }: ChangedFile): Input[] {
  const older = new Map(
    parse(path, before)
      .all('function')
      .map((node) => [calleeFor(node), node]),
  );
  const functions = parse(path, after)
    .all('function')
    .filter((node) => nameOf(node) && isDynamic(node) && (isConstructor(node) || !isCalledUnnamed(node)));
  return functions.flatMap((owner) => {
    const callee = calleeFor(owner);
    const old = older.get(callee);
    if (old?.text === owner.text) return [];
    const had = new Set(wordsIn(old?.text ?? ''));
    return placesOf(owner).flatMap((parameter, place) => {
      const name = parameter.text.startsWith('{') ? undefined : parameter.all('name')[0]?.text;
      const isAdded = name && place >= (old ? placesOf(old).length : 0) && !(old && parametersOf(old).includes(name));
      const inputs = [
        ...(isAdded ? [{ name, node: parameter, isKey: false }] : []),
        ...keysRead(owner, parameter).flatMap((key) => (had.has(key.name) ? [] : { ...key, isKey: true })),
      ];
      // A new function's default may well be what the program wants, unless it switches something off.
      return inputs
        .filter(
          ({ name: own, node }) =>
            /^\w+$/.test(own) && (old || SWITCHED_OFF.test(node.text)) && !isForTests(owner, own),
        )
        .map(({ name: own, node, isKey }) => ({ path, line: node.line, callee, name: own, place, isKey }));
    });
  });
}

/** The fields that a Python dataclass gained, which its callers may leave out. */
function fieldsIn({ path, before = '', after = '' }: ChangedFile): Input[] {
  const known = new Set(wordsIn(before));
  const classes = parse(path, after)
    .all('class')
    .filter(
      (node) => node.parent?.text.startsWith('@dataclass') && known.has(nameOf(node)) && !node.field('superclasses'),
    );
  return classes.flatMap((owner) =>
    bodyOf(owner)
      .map(bare)
      .filter((node) => node.is('assignment'))
      .flatMap((node, place) => {
        const name = wordsIn(node.text)[0] ?? '';
        return known.has(name) || !SWITCHED_OFF.test(node.text)
          ? []
          : { path, line: node.line, callee: nameOf(owner), name, place, isKey: false };
      }),
  );
}

/** Whether a call may pass an input. Options that are not written out at the call may hold anything. */
function mayPass(call: Node, { name, place, isKey }: Input): boolean {
  const all = argumentsOf(call);
  const given = all[place];
  if (all.some((part) => /spread|splat/.test(part.kind) || part.text.startsWith(`${name}=`))) return true;
  if (given?.kind === 'keyword_argument') return isKey;
  return given !== undefined && !(isKey && lacksKey(given, name));
}

/** A program's function takes something new, and none of the program's calls passes it. */
export async function unpassedParameters(repo: Repo, change: Change, source: ChangedFile[]): Promise<Gap[]> {
  const inputs = source.flatMap((file) => [...inputsIn(file), ...fieldsIn(file)]).slice(0, MOST_INPUTS);
  const texts = await sourceHolding(
    repo,
    change,
    inputs.map(({ callee }) => callee),
  );
  const allCalls = [...texts].flatMap(([file, text]) => callsIn(parse(file, text)));
  const gaps: Gap[] = [];
  for (const input of inputs) {
    const { path, line, callee, name } = input;
    const calls = allCalls.filter((call) => calledBy(call) === callee);
    if (calls.length === 0 || calls.some((call) => mayPass(call, input))) continue;

    // It may be set later, on what the call made.
    const setsIt = new RegExp(
      `(?<!\\b(this|self))\\.${name} [-+]?= |\\breplace\\(.*\\b${name}=|self\\.${name} [-+]?= (?!${name}\\b)`,
    );
    if (setsIt.test(await projectTextHolding(repo, change, [name]))) continue;
    const isProgram = !(
      (await isLibrary(repo, change, path)) ?? !(hasDispatcher(change) || (await calledShare(repo, change, path)) === 1)
    );
    const evidence = `No call of \`${callee}\` in the project passes the new \`${name}\`, so it has no effect yet.`;
    if (isProgram && !gaps.some((gap) => gap.file === path && gap.line === line))
      gaps.push({ kind: 'unfinished', file: path, line, evidence });
  }
  return gaps;
}
