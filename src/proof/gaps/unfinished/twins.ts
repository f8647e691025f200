import type { Gap } from '../../../engine/evidence.ts';
import type { Repo } from '../../../lib/repo.ts';
import { addedLines, type Change, type ChangedFile } from '../../change/change.ts';
import { excerpt } from '../../findings.ts';
import { argumentsOf, bare, calledName, calledNames, squeeze, wordsIn } from '../../syntax/expressions.ts';
import { isConstructor, ownNodes } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { timesIn } from '../../syntax/words.ts';
import { isUnimportant } from '../unimportant.ts';
import { definitionOf, functionsNear, titleOf } from './functions.ts';
import { refusalOf, subjectsOf } from './guards.ts';
import { parse } from './parsed.ts';
import { type Write, writesIn } from './writes.ts';

// A new check or step belongs to the write that it stands beside. Another function that makes the same write needs it too.

const MOST_STEPS = 20;

/** A new check or call in an old function, and where that function stores the value that it is about. */
interface Step {
  file: string;
  node: Node;
  owner: Node;
  /** With `call` as its `how`, the value is handed to the function that `target` names. */
  write: Write;
}

/** Setting and adding may both break a limit. Adding and taking away don't, and nor do two different constants. */
function areAlike(a: Write, b: Write): boolean {
  const isSql = a.node.is('string');
  const maySwap = !isSql && [a.how, b.how].toSorted().join() === '+,=';
  return a.target === b.target && isSql === b.node.is('string') && (a.how === b.how || maySwap);
}

/** A function's own writes, and the calls and fields by which it hands values to others. */
function handlingsIn(owner: Node): Write[] {
  const handed = owner.all('call').flatMap((call): Write[] => {
    const pairs = argumentsOf(call).flatMap((given) => (given.is('list') ? given.all('pair') : []));
    const fields = pairs.map((node) => ({ node, target: wordsIn(node.text)[0] ?? '', how: '=' }));
    return [{ node: call, target: calledName(call), how: 'call' }, ...fields];
  });
  return [...writesIn(owner), ...handed];
}

/** Whether a write stores one of these values. One that sets a constant changes the state of its whole record. */
function isAbout({ node, how }: Write, values: string[], isCheck: boolean): boolean {
  if (/^=./.test(how))
    return !isCheck && values.includes(node.all('name').find(({ text }) => text !== 'Object')?.text ?? '');
  const stored = node.is('string')
    ? (node.parent?.all('name') ?? [])
    : node.is('call')
      ? argumentsOf(node)
      : node.parts.slice(1);
  // A first argument is mostly the database or the like.
  return stored.some(({ text }) => values.includes(text) && !/^(db|conn|ctx|self)$/.test(text));
}

function stepsIn(file: ChangedFile): Step[] {
  const [before = [], after = []] = [file.before, file.after].map((text) =>
    parse(file.path, text ?? '')
      .all('function')
      .filter(titleOf),
  );
  return after.flatMap((owner) => {
    const old = before.find((other) => titleOf(other) === titleOf(owner))?.text;
    if (!old || before.some(({ text }) => text === owner.text)) return [];
    const [oldCode, oldWords] = [squeeze(old), new Set(wordsIn(old))];
    const isOld = (text: string) => oldCode.includes(squeeze(text));
    const handlings = handlingsIn(owner);
    return ownNodes(owner).flatMap((node): Step[] => {
      const isNewCall = node.is('call') && !oldWords.has(calledName(node));
      const check = refusalOf(node);
      if (!addedLines(file).has(node.line) || !(isNewCall || (check && !isOld(check.text)))) return [];
      const isStatement = node.ancestors.some((above) => above.kind === 'expression_statement' && bare(above) === node);
      const isOwnWrite = handlings.some((write) => write.node === node && write.how !== 'call');
      const values = check ? subjectsOf(check) : argumentsOf(node).map(({ text }) => text);
      const writes =
        check || (isStatement && !isOwnWrite && !isUnimportant(node))
          ? handlings.filter((write) => isAbout(write, values, Boolean(check)) && isOld(write.node.text))
          : // As in `save(tidy(name))`, where it was `save(name)`.
            handlings.filter(
              ({ node: call, how }) =>
                how === 'call' &&
                call === node.parent?.parent &&
                isOld(call.text.replace(node.text, () => values[0] ?? '')),
            );
      return writes.map((write) => ({ file: file.path, node, owner, write }));
    });
  });
}

/** New checks and steps beside a write, where another function makes the same write and did not change. */
export async function writesLeftAlone(repo: Repo, change: Change, source: ChangedFile[]): Promise<Gap[]> {
  const steps = source.flatMap(stepsIn).slice(0, MOST_STEPS);
  const functions = await functionsNear(
    repo,
    change,
    steps.map(({ write }) => write.target),
  );
  const isUnchanged = (path: string, { text }: Node) =>
    change.files.every((file) => file.path !== path || file.before?.includes(text));
  const reported = new Set<Node>();
  return steps.flatMap(({ file, node, owner, write }): Gap | [] => {
    const { target, how } = write;
    const callee = how === 'call' ? definitionOf(write.node, functions) : undefined;
    if (how === 'call' && !(callee && writesIn(callee).length > 0)) return [];
    const sameIn = (other: Node) =>
      callee
        ? other.all('call').filter((call) => definitionOf(call, functions) === callee)
        : writesIn(other).flatMap((own) => (areAlike(own, write) ? own.node : []));
    const taken = [titleOf(owner), ...(node.is('call') ? [calledName(node)] : [])];
    // A function that names the same limit has a check of its own.
    const limits = [...(refusalOf(node)?.text.matchAll(/(?<=\.)[a-z]+[A-Z_]\w+/g) ?? [])].flat();
    const isTwin = ({ path, node: other }: { path: string; node: Node }) =>
      other.text.includes(target) &&
      other !== callee &&
      !limits.some((limit) => other.text.includes(limit)) &&
      isUnchanged(path, other) &&
      !isConstructor(other) &&
      !calledNames(other).some((name) => taken.includes(name)) &&
      !calledNames(owner).includes(titleOf(other)) &&
      sameIn(other).length > 0;
    // The other path may be another branch of the same function.
    const branch = node.ancestors.find((above) => above.is('block', 'case'));
    const isOnce = node.is('call') && timesIn(owner.text, `${calledName(node)}(`) === 1;
    const sibling =
      callee && isOnce && branch?.contains(write.node)
        ? sameIn(owner).find((call) => !branch.contains(call))
        : undefined;
    const twin = sibling ? { path: file, node: sibling } : functions.find(isTwin);
    if (!twin || reported.has(twin.node) || reported.has(node)) return [];
    reported.add(twin.node).add(node);
    const place = `${twin.path}:${twin.node.line}`;
    const other = sibling ? place : `\`${titleOf(twin.node)}\` (${place})`;
    const evidence = `${excerpt(node.text, 80)}\n${other} also ${callee ? 'calls' : 'changes'} \`${target}\`, and lacks this.`;
    return { kind: 'unfinished', file, line: node.line, evidence };
  });
}
