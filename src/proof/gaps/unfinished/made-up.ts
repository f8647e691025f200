import type { Gap } from '../../../engine/evidence.ts';
import { groupBy } from '../../../lib/group-by.ts';
import type { Repo } from '../../../lib/repo.ts';
import { isTestPath } from '../../../lib/test-paths.ts';
import { addedLines, type Change, type ChangedFile } from '../../change/change.ts';
import { filesHolding } from '../../change/trees.ts';
import { bindingOf, wordsIn } from '../../syntax/expressions.ts';
import { nameOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { timesIn, wordsOfNames } from '../../syntax/words.ts';
import { isDynamic } from '../mutants/variant.ts';
import { projectTextHolding, sourceHolding } from '../source.ts';
import { parse } from './parsed.ts';
import { memberOf } from './writes.ts';

const MOST_MEMBERS = 20;
const MAKERS = ['create', 'make', 'new', 'open', 'build', 'parse', 'load', 'resolve'];
/** In tests: a name that is given a value, or a method that is defined or mocked. */
const MADE_UP =
  /[\w$]+(?=\.(assert_\w+|return_value|side_effect|call_\w+)|["']?\]?\s*[:=](?!=)|\([\w, ]*\) \{)|(?<=def )\w+/g;

/** Where the project says what an object of this name holds: a class, or a function that writes such an object out. */
async function shapesOf(repo: Repo, change: Change, object: string, title: string): Promise<Node[]> {
  const makers = MAKERS.flatMap((verb) => [`${verb}${title}`, `${verb}_${object}`]);
  const texts = await sourceHolding(repo, change, [title, `${object} = {`, ...makers]);
  return [...texts].flatMap(([path, text]) =>
    parse(path, text)
      .walk()
      .flatMap((node) => {
        const { target, value } = bindingOf(node) ?? {};
        if (target?.text === object && value?.all('pair').length && value.is('list')) return value;
        if (node.is('function') && makers.includes(nameOf(node)))
          return node.all('return').flatMap(({ parts: [result] }) => (result?.is('list') ? result : []));
        return node.is('class') && nameOf(node).endsWith(title) ? node : [];
      }),
  );
}

/** Whether all that it holds can be seen, in it or in a parent among the `others`. */
const isClosed = ({ text, parts }: Node, _: number, others: Node[]) =>
  (/^(class \w+\s*[{:]|\{)/.test(text) ||
    others.some((other) => nameOf(other) === /^class \w+(?: extends |\()(\w+)\)?\s*[{:]/.exec(text)?.[1])) &&
  !/__getattr|setattr|Object\.assign|Proxy/.test(text) &&
  !parts.some(({ kind }) => /spread|splat/.test(kind));

/** A method or a field that only a stand-in has. The object is taken to be the project's own of the same name. */
async function missingMember(repo: Repo, change: Change, holder: Node, name: string): Promise<string | undefined> {
  const object = wordsIn(holder.text).at(-1) ?? '';
  const title = wordsOfNames(object)
    .map((word) => word.replace(/./, (letter) => letter.toUpperCase()))
    .join('');
  // The file gets its object from somewhere else: by an import, or from another library's class or function.
  const isOther = new RegExp(
    `\\b(import [^'"\\n]*\\b${object}\\b|as ${object}\\b|${object} = (new |await )?(?!\\w*${title}\\()[\\w.]+\\()`,
  );
  if (!/^\w+$/.test(object) || /^(this|self)$/.test(object) || isOther.test(holder.source.text)) return undefined;
  const isSet = new RegExp(
    `(\\.${name}|["']${name}["']\\]) ?[-+?|]{0,2}= |(\\.\\.\\.|\\*\\*|assign\\()${object}\\b|(def|prototype\\.) ?${name}\\b`,
  );
  if (isSet.test(await projectTextHolding(repo, change, [name]))) return undefined;
  const shapes = await shapesOf(repo, change, object, title);
  if (shapes.some(({ text }) => wordsIn(text).includes(name))) return undefined;
  const shown = shapes[0]?.is('class') ? nameOf(shapes[0]) : object;
  return shapes.length > 0 && shapes.every(isClosed)
    ? `\`${shown}\` has no \`${name}\`. Only the tests' stand-in has.`
    : undefined;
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
export async function madeUpByTests(repo: Repo, change: Change, source: ChangedFile[], tests: string): Promise<Gap[]> {
  const madeUp = new Set(tests.match(MADE_UP));
  const members = source.flatMap((file) => {
    const known = new Set(wordsIn(file.before ?? ''));
    const isAdded = (node: Node) => isDynamic(node) && addedLines(file).has(node.line);
    return parse(file.path, file.after ?? '')
      .walk()
      .flatMap((node) => {
        const member = isAdded(node) ? memberOf(node) : undefined;
        const isNew = member?.isKey && /^\w+$/.test(member.name) && madeUp.has(member.name) && !known.has(member.name);
        return isNew ? { ...member, file: file.path, line: node.line } : [];
      });
  });
  const gaps: Gap[] = [];
  for (const file of source) gaps.push(...(await switchesLeftOff(repo, change, file, tests)));
  for (const [first] of [...groupBy(members, ({ name }) => name).values()].slice(0, MOST_MEMBERS)) {
    const evidence = first && (await missingMember(repo, change, first.object, first.name));
    if (evidence) gaps.push({ kind: 'unfinished', file: first.file, line: first.line, evidence });
  }
  return gaps;
}
