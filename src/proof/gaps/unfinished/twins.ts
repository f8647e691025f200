import type { Gap } from '../../../engine/evidence.ts';
import type { Repo } from '../../../lib/repo.ts';
import { addedLines, type Change, type ChangedFile } from '../../change/change.ts';
import { excerpt } from '../../findings.ts';
import { argumentsOf, bare, calledName, calledNames, squeeze, wordsIn } from '../../syntax/expressions.ts';
import { nameOf, ownNodes } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { sourceHolding } from '../source.ts';
import { isUnimportant } from '../unimportant.ts';
import { refusalOf } from './guards.ts';
import { parse } from './parsed.ts';
import { isConstructor, type Write, writesIn } from './writes.ts';

// A new check or step belongs to the write that it stands beside. Another function that makes the same write needs it too.

const MOST_STEPS = 10;

interface Step {
  file: string;
  node: Node;
  owner: Node;
  /** What the step calls. A check that is written out has none. */
  name?: string;
  /** A word that any function which makes the same write must hold. */
  needle: string;
  isMadeBy: (other: Node) => boolean;
}

/** Setting and adding may both break a limit. Adding and taking away don't, and nor do two different constants. */
const areAlike = (a: Write, b: Write) =>
  a.target === b.target && (a.how === b.how || [a.how, b.how].toSorted().join() === '+,=');

const valuesIn = (node: Node) => node.all('name').map(({ text }) => text);

function stepsIn(file: ChangedFile, newFunctions: Set<string>): Step[] {
  const added = addedLines(file);
  const before = new Map(
    parse(file.path, file.before ?? '')
      .all('function')
      .map((node) => [nameOf(node), node.text]),
  );
  return parse(file.path, file.after ?? '')
    .all('function')
    .flatMap((owner) => {
      const old = nameOf(owner) && before.get(nameOf(owner));
      if (!old || old === owner.text) return [];
      const writes = writesIn(owner);
      const oldWrites = writes.filter(({ node }) => old.includes(node.text));
      return ownNodes(owner).flatMap((node): Step | [] => {
        const name = node.is('call') ? calledName(node) : undefined;
        if (!added.has(node.line) || (name && wordsIn(old).includes(name))) return [];
        const step = { file: file.path, node, owner, name };
        const outer = node.parent?.parent;
        // As in `save(tidy(name))`, where it was `save(name)`.
        if (name && newFunctions.has(name) && outer?.is('call') && argumentsOf(outer).includes(node)) {
          const callee = calledName(outer);
          const isOwn = (call: Node) =>
            calledName(call) === callee && argumentsOf(call).length === argumentsOf(outer).length;
          const plain = outer.text.replace(node.text, () => argumentsOf(node)[0]?.text ?? '');
          return squeeze(old).includes(squeeze(plain))
            ? { ...step, needle: callee, isMadeBy: (other) => other.all('call').some(isOwn) }
            : [];
        }
        const isEffect =
          name && node.ancestors.some((above) => above.kind === 'expression_statement' && bare(above) === node);
        const subject =
          isEffect && !isUnimportant(node) && !writes.some((write) => write.node === node) ? node : refusalOf(node);
        const write =
          subject &&
          oldWrites.find((other) => {
            const isConstant = other.how.length > 1;
            // A step on the whole record goes with a change of its state. Any other must be about the very value.
            return (
              valuesIn(other.node)
                .slice(isConstant ? 0 : 1)
                .some((value) => valuesIn(subject).includes(value)) &&
              (name || !isConstant)
            );
          });
        return write
          ? { ...step, needle: write.target, isMadeBy: (other) => writesIn(other).some((own) => areAlike(own, write)) }
          : [];
      });
    });
}

/** New checks and steps beside a write, where another function makes the same write and did not change. */
export async function writesLeftAlone(repo: Repo, change: Change, source: ChangedFile[]): Promise<Gap[]> {
  const newFunctions = new Set(
    source.flatMap((file) =>
      parse(file.path, file.after ?? '')
        .all('function')
        .map(nameOf)
        .filter((name) => !wordsIn(file.before ?? '').includes(name)),
    ),
  );
  const steps = source.flatMap((file) => (file.before ? stepsIn(file, newFunctions) : [])).slice(0, MOST_STEPS);
  const texts = await sourceHolding(
    repo,
    change,
    steps.map(({ needle }) => needle),
  );
  const functions = [...texts].flatMap(([path, text]) =>
    parse(path, text)
      .all('function')
      .filter(nameOf)
      .map((node) => ({ path, node })),
  );
  const isOld = (path: string, { text }: Node) =>
    change.files.find((file) => file.path === path)?.before?.includes(text) ??
    !change.files.some((file) => file.path === path);
  const reported = new Set<Node>();
  return steps.flatMap(({ file, node, owner, name, needle, isMadeBy }): Gap | [] => {
    const twin = functions.find(
      ({ path, node: other }) =>
        other.text.includes(needle) &&
        isOld(path, other) &&
        !isConstructor(other) &&
        nameOf(other) !== needle &&
        !calledNames(other).some((called) => called === name || called === nameOf(owner)) &&
        !calledNames(owner).includes(nameOf(other)) &&
        isMadeBy(other),
    );
    if (!twin || reported.has(twin.node)) return [];
    reported.add(twin.node);
    const evidence = `${excerpt(node.text, 80)}\n\`${nameOf(twin.node)}\` (${twin.path}:${twin.node.line}) does the same with \`${needle}\` as \`${nameOf(owner)}\`, and lacks this.`;
    return { kind: 'unfinished', file, line: node.line, evidence };
  });
}
