import type { Gap } from '../../../engine/evidence.ts';
import type { Repo } from '../../../lib/repo.ts';
import type { Change, ChangedFile } from '../../change/change.ts';
import { argumentsOf, calledName, valueOf } from '../../syntax/expressions.ts';
import { nameOf, parametersOf } from '../../syntax/functions.ts';
import { type Node, parse } from '../../syntax/tree.ts';
import { anyWord } from '../../syntax/words.ts';
import { isDynamic } from '../mutants/variant.ts';
import { sourceHolding } from '../source.ts';
import { hasDispatcher, isLibrary } from './library.ts';
import { isCalledUnnamed } from './test-only.ts';

const MOST_FUNCTIONS = 10;
const isFromOutside = anyWord('now today clock time random env timeout delay');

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

/** The old functions of a file that gained a parameter, which older callers may leave out. */
function widenedIn({ path, before = '', after = '' }: ChangedFile) {
  const old = new Map(
    parse(path, before)
      .all('function')
      .map((node) => [nameOf(node), parametersOf(node)]),
  );
  return parse(path, after)
    .all('function')
    .flatMap((node) => {
      const [had, has] = [old.get(nameOf(node)), parametersOf(node)];
      const name = had && has.length > had.length && has.find((parameter) => !had.includes(parameter));
      return name && nameOf(node) && isDynamic(node) && !isCalledUnnamed(node) && !isForTests(node, name)
        ? { path, node, name }
        : [];
    });
}

/** Whether a call may pass the new parameter. Options that are not written out at the call may hold anything. */
function mayPass(call: Node, owner: Node, name: string): boolean {
  const place = owner
    .field('parameters')
    ?.parts.filter(({ text }) => text !== 'self')
    .findIndex((part) => part.all('name').some(({ text }) => text === name));
  const given = argumentsOf(call)[place ?? 0];
  const isOtherOptions =
    given?.kind === 'keyword_argument' || (given?.kind === 'object' && owner.field('parameters')?.text.includes('{'));
  return (
    call.text.includes(name) ||
    call.walk().some(({ kind }) => /spread|splat/.test(kind)) ||
    Boolean(given && !isOtherOptions)
  );
}

/** A program's function gained a parameter, and none of the program's calls passes it. */
export async function unpassedParameters(repo: Repo, change: Change, source: ChangedFile[]): Promise<Gap[]> {
  const gaps: Gap[] = [];
  for (const { path, node, name } of source.flatMap(widenedIn).slice(0, MOST_FUNCTIONS)) {
    const owner = nameOf(node);
    const calls = [...(await sourceHolding(repo, change, [owner]))]
      .flatMap(([file, text]) => parse(file, text).all('call'))
      .filter((call) => calledName(call) === owner);
    if (calls.length === 0 || calls.some((call) => mayPass(call, node, name))) continue;
    const evidence = `No call of \`${owner}\` in the project passes the new \`${name}\`, so it has no effect yet.`;
    const isProgram = !((await isLibrary(repo, change, path)) ?? !hasDispatcher(change));
    if (isProgram) gaps.push({ kind: 'unfinished', file: path, line: node.line, evidence });
  }
  return gaps;
}
