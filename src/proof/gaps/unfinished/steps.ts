import type { Gap } from '../../../engine/evidence.ts';
import { listNames } from '../../../lib/format.ts';
import { groupBy } from '../../../lib/group-by.ts';
import { addedLines, type ChangedFile } from '../../change/change.ts';
import { argumentsOf, bare, calledName, calledNames, wordsIn } from '../../syntax/expressions.ts';
import { enclosingFunction, isConstructor, parametersOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { firstWord } from '../../syntax/words.ts';
import { isUnimportant } from '../unimportant.ts';
import { titleOf } from './functions.ts';
import { parse } from './parsed.ts';
import { writesIn } from './writes.ts';

// Functions that change or search the same data mostly take the same steps: they save, check a right, clear a cache or
// pass over deleted rows. One that lacks what its neighbours do is half-built work.

const SEARCH =
  /\.(\w+)(?:\.values\(\)\]?)?\.(?:filter|find)\(|\b(?:of|in) \w+\.(\w+)\b(?!\()|\bselect [^;]*? from (\w+)/gi;
const COMMITS = /\bwith [\w.]*\b(db|conn|connection|(transaction|atomic|begin)(\(\))?):|\.commit\(\)/;
const isStarting = firstWord('init initialize setup');
const COMMIT = 'a commit';

interface Actor {
  node: Node;
  name: string;
  calls: Set<string>;
  /** The function as the base has it. */
  old?: Node;
}

/** The calls that a function makes for their effect. */
function stepsOf(node: Node): string[] {
  const writes = new Set(writesIn(node).map((write) => write.node));
  const calls = node.walk().filter((part) => part.kind === 'expression_statement' && !isUnimportant(part));
  const names = calls.map(bare).flatMap((call) => (call.is('call') && !writes.has(call) ? calledName(call) : []));
  return [
    ...names.filter((name) => !/^(exec\w*|run|query|commit)$/.test(name)),
    ...(COMMITS.test(node.text) ? [COMMIT] : []),
  ];
}

/** What a function does to data, in words that its neighbours may share. */
function dealingsOf(node: Node): string[] {
  const searched = [...node.text.matchAll(SEARCH)].map((match) => `searches \`${match.slice(1).join('')}\``);
  const changed = writesIn(node).map((write) =>
    write.node.is('string') ? 'writes to the database' : 'changes the data',
  );
  return [...new Set([...changed, ...searched])];
}

const functionsIn = (path: string, text = '') =>
  parse(path, text)
    .all('function')
    .filter((node) => titleOf(node) && !isConstructor(node) && !isStarting(titleOf(node)))
    .filter((node) => !node.all('function').slice(1).some(titleOf));

const scopeOf = (node: Node) =>
  titleOf(
    node.ancestors.find((above) => above.is('class')) ?? enclosingFunction(node) ?? node.ancestors.at(-1) ?? node,
  );

/** Whether one function calls the other, and so takes the step for it or through it. */
const areLinked = (a: Actor, b: Actor) => a.calls.has(b.name) || b.calls.has(a.name);

const kindsOfWrites = ({ node, old = node }: Actor) => writesIn(old).map(({ target, how }) => `${target}${how}`);

const shown = (step: string) => (step === COMMIT ? step : `\`${step}\``);
const namesOf = (actors: Actor[]) => listNames(actors.map(({ name }) => name));

/** New functions that lack a step which all the older ones take. */
function conventionsMissed(file: ChangedFile, dealing: string, actors: Actor[]): Gap[] {
  const older = actors.filter(({ old }) => old);
  const [first = [], ...others] = older.map(({ old, node }) => stepsOf(old ?? node));
  const usual = first.filter((step) =>
    others.length > 0 ? others.every((own) => own.includes(step)) : step === COMMIT,
  );
  return actors.flatMap((actor): Gap | [] => {
    if (actor.old) return [];
    const taken = [...stepsOf(actor.node), ...wordsIn(actor.node.text)];
    const step = usual.find((name) => !taken.includes(name) && older.some(({ node }) => stepsOf(node).includes(name)));
    if (!step || actors.some((other) => other !== actor && areLinked(actor, other))) return [];
    const evidence = `\`${actor.name}\` ${dealing} without ${shown(step)}, unlike ${namesOf(older)}.`;
    return { kind: 'unfinished', file: file.path, line: actor.node.line, evidence };
  });
}

/** Older functions that did not get a step which most of the others got. */
function pathsMissed(file: ChangedFile, dealing: string, actors: Actor[]): Gap[] {
  const older = actors.filter(({ old }) => old);
  const known = new Set(wordsIn(file.before ?? ''));
  const gains = older.flatMap((actor) => {
    // What joins a search is a condition on its lines, and what joins a change is a call.
    const searches = actor.node.text.split('\n').filter((line) => /\.(filter|find)\(|\b(for|where) /i.test(line));
    const words = dealing.startsWith('searches')
      ? (searches.join().match(/(?<=\.)[a-z]\w+|[a-z]\w+(?=\(| (is null|= 0))/gi) ?? [])
      : stepsOf(actor.node);
    return [...new Set(words)].flatMap((word) => (known.has(word) || word === COMMIT ? [] : { word, actor }));
  });
  for (const [word, gained] of groupBy(gains, (gain) => gain.word)) {
    const done = gained.map(({ actor }) => actor);
    if (done.length < Math.max(2, older.length / 4)) continue;
    const left = older.filter((actor) => !done.includes(actor) && !done.some((other) => areLinked(actor, other)));
    if (left.length === 0 || left.length > done.length) continue;
    // The step may belong to a write that only these functions make.
    const [own = [], ...others] = done.map(kindsOfWrites);
    const shared = own.filter((kind) => others.every((kinds) => kinds.includes(kind)));
    // Or it may be about a value that only they are given.
    const values = done.map(({ node }) =>
      node
        .all('call')
        .flatMap((call) =>
          calledName(call) === word ? argumentsOf(call).flatMap(({ text }) => wordsIn(text).slice(-1)) : [],
        ),
    );
    const given = values[0]?.filter((value) => values.every((own) => own.includes(value))) ?? [];
    const differs = (actor: Actor) =>
      shared.some((kind) => !kindsOfWrites(actor).includes(kind)) ||
      given.some((value) => ![...parametersOf(actor.node), 'this', 'self'].includes(value));
    if (left.some((actor) => actor.node.text !== actor.old?.text || differs(actor))) continue;
    const [line = 1] =
      [...addedLines(file)].find(([at, text]) => at >= (done[0]?.node.line ?? 0) && text.includes(word)) ?? [];
    const evidence = `${namesOf(done)} now use \`${word}\`. ${namesOf(left.slice(0, 1))} ${dealing} too, and does not.`;
    return [{ kind: 'unfinished', file: file.path, line, evidence }];
  }
  return [];
}

/** The functions of a file that lack a step which their neighbours take. */
export function stepsLeftOut(file: ChangedFile): Gap[] {
  if (!file.before) return [];
  const keyOf = (node: Node) => `${scopeOf(node)} ${titleOf(node)}`;
  const before = new Map(functionsIn(file.path, file.before).map((node) => [keyOf(node), node]));
  const dealings = functionsIn(file.path, file.after).flatMap((node) => {
    const actor: Actor = { node, name: titleOf(node), calls: new Set(calledNames(node)), old: before.get(keyOf(node)) };
    return dealingsOf(actor.old ?? node).map((dealing) => ({ actor, dealing }));
  });
  const groups = groupBy(dealings, ({ actor, dealing }) => `${scopeOf(actor.node)} ${dealing}`);
  return [...groups.values()].flatMap((group) => {
    const [dealing = '', actors] = [group[0]?.dealing, group.map(({ actor }) => actor)];
    return [...conventionsMissed(file, dealing, actors), ...pathsMissed(file, dealing, actors)];
  });
}
