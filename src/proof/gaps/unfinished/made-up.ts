import type { Gap } from '../../../engine/evidence.ts';
import type { Repo } from '../../../lib/repo.ts';
import { isTestPath } from '../../../lib/test-paths.ts';
import { addedLines, type Change, type ChangedFile } from '../../change/change.ts';
import { filesHolding } from '../../change/trees.ts';
import { argumentsOf, calledName, valueOf, wordsIn } from '../../syntax/expressions.ts';
import { nameOf } from '../../syntax/functions.ts';
import { type Node, parse } from '../../syntax/tree.ts';
import { wordsOfNames } from '../../syntax/words.ts';
import { isDynamic, receiverOf } from '../mutants/variant.ts';
import { projectTextHolding, sourceHolding } from '../source.ts';

const MOST_CALLS = 20;
const LISTENS = /^(on|once|subscribe|addListener|add_listener)$/;
const SENDS = /\b(emit|publish|dispatch|trigger)\(\s*["']/;
/** The platform sends these itself. */
const USUAL_EVENT = /^(SIG[A-Z]+|[a-z]+([A-Z][a-z]+)?)$/;

const tablesMadeIn = (text: string): string[] =>
  [...text.matchAll(/create table (?:if not exists )?(?:["`]?\w+["`]?\.)?["`]?(\w+)/gi)].flatMap(
    ([, name]) => name ?? [],
  );
const plainly = (name: string) => wordsOfNames(name).join();
const timesIn = (text: string, part: string) => text.split(part).length - 1;

/** A listener for an event that the tests send, where the project sends only others. */
async function unsentEvent(repo: Repo, change: Change, call: Node, tests: string): Promise<string | undefined> {
  const [first] = argumentsOf(call);
  const event = first?.is('string') ? valueOf(first) : undefined;
  if (!event || USUAL_EVENT.test(event) || !tests.split('\n').some((line) => SENDS.test(line) && line.includes(event)))
    return undefined;
  if (timesIn(await projectTextHolding(repo, change, [event]), event) > 1) return undefined;
  const senders = await sourceHolding(repo, change, ['emit(', 'publish(', 'dispatch(', 'trigger(']);
  const sendsOthers = [...senders.values()].some((text) => SENDS.test(text));
  return sendsOthers ? `Only tests send the event \`${event}\`, so this listener never runs.` : undefined;
}

/** A call of a method that only a mock has. The object is taken to be of the project's class of the same name. */
async function missingMethod(repo: Repo, change: Change, call: Node): Promise<string | undefined> {
  const [method, object = ''] = [calledName(call), wordsIn(receiverOf(call)?.text ?? '').at(-1)];
  const title = plainly(object).replace(/(?:^|,)(\w)/g, (_, letter: string) => letter.toUpperCase());
  // The file gets its object from somewhere else: by an import, or from another class or function.
  const isOther = new RegExp(
    `\\b(import [^'"\\n]*\\b${object}\\b|${object} = (new |await )?(?!${title}\\()[\\w.]+\\()`,
  );
  if (!/^\w+$/.test(object) || isOther.test(call.source.text)) return undefined;
  const classes = [...(await sourceHolding(repo, change, [`class ${title}`]))]
    .flatMap(([path, text]) => parse(path, text).all('class'))
    .filter((node) => nameOf(node) === title);
  const isClosed = ({ text }: Node) =>
    /^class \w+\s*[{:]/.test(text) && !/__getattr|setattr|Object\.assign|Proxy/.test(text);
  if (classes.length === 0 || !classes.every(isClosed)) return undefined;
  const text = await projectTextHolding(repo, change, [method]);
  const isOnlyCalled = timesIn(text, method) === timesIn(text, `${receiverOf(call)?.text}.${method}(`);
  return isOnlyCalled ? `\`${title}\` has no \`${method}\`. Only the tests' stand-in has.` : undefined;
}

/** Tables that new code uses and that only the tests create, where the project creates its others. */
async function missingTables(repo: Repo, change: Change, source: ChangedFile[], tests: string): Promise<Gap[]> {
  const made = [...new Set(tablesMadeIn(tests))];
  if (made.length === 0) return [];
  const project = await projectTextHolding(repo, change, ['create table', 'CREATE TABLE', ...made]);
  const own = tablesMadeIn(project);
  // A migration or a model names its table in a string.
  const isMade = (table: string) => own.includes(table) || new RegExp(`["']${table}["']`).test(project);
  const gaps: Gap[] = [];
  for (const table of own.length > 0 ? made.filter((name) => !isMade(name)) : []) {
    const use = new RegExp(`\\b(into|from|update) ${table}\\b(?! import)`, 'i');
    const [first] = source.flatMap((file) =>
      [...addedLines(file)].flatMap(([line, text]) => (use.test(text) ? { file: file.path, line } : [])),
    );
    if (first) gaps.push({ kind: 'unfinished', ...first, evidence: `Only tests create the table \`${table}\`.` });
  }
  return gaps;
}

/** A new constant that keeps code switched off, and that the tests alone switch on. */
async function switchesLeftOff(repo: Repo, change: Change, file: ChangedFile, tests: string): Promise<Gap[]> {
  const gaps: Gap[] = [];
  for (const [line, text] of addedLines(file)) {
    const name = /^(?:(?:export )?(?:const|let) )?(\w+) = (?:false|False);?$/.exec(text)?.[1];
    const isSwitch = name && new RegExp(`\\bif \\(?${name}\\b`).test(file.after ?? '') && !file.before?.includes(name);
    if (!isSwitch || !wordsIn(tests).includes(name)) continue;
    // Any other mention than the two may be a way to set it, or tell users of one.
    const files = (await filesHolding(repo, change.head, [name])).filter((path) => !isTestPath(path));
    const evidence = `Only tests switch \`${name}\` on, so the code behind it never runs.`;
    if (files.length === 1 && timesIn(file.after ?? '', name) === 2)
      gaps.push({ kind: 'unfinished', file: file.path, line, evidence });
  }
  return gaps;
}

/** New code that relies on something which only the tests provide. */
export async function madeUpByTests(repo: Repo, change: Change, source: ChangedFile[]): Promise<Gap[]> {
  const tests = change.files
    .flatMap((file) => (isTestPath(file.path) ? [...addedLines(file).values()] : []))
    .join('\n');
  const mocked = new Set(
    tests.match(
      /[\w$]+(?=\.(assert_\w+|return_value|side_effect|call_\w+)|\s*[:=] ?(async |\(|\w+\.fn\(|\w*Mock\(|lambda))|(?<=def )\w+/g,
    ),
  );
  const calls = source.flatMap((file) =>
    parse(file.path, file.after ?? '')
      .all('call')
      .filter((call) => isDynamic(call) && addedLines(file).has(call.line))
      .filter((call) => LISTENS.test(calledName(call)) || mocked.has(calledName(call)))
      .map((call) => ({ file: file.path, call })),
  );
  const gaps = await missingTables(repo, change, source, tests);
  for (const file of source) gaps.push(...(await switchesLeftOff(repo, change, file, tests)));
  for (const { file, call } of calls.slice(0, MOST_CALLS)) {
    const evidence = await (LISTENS.test(calledName(call))
      ? unsentEvent(repo, change, call, tests)
      : missingMethod(repo, change, call));
    if (evidence) gaps.push({ kind: 'unfinished', file, line: call.line, evidence });
  }
  return gaps;
}
