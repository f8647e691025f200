import { addedLines, type ChangedFile, removedLines } from '../change/change.ts';
import { excerpt } from '../findings.ts';
import { squeeze } from '../syntax/expressions.ts';
import { nameOf } from '../syntax/functions.ts';
import { rustTestItems } from '../syntax/tests.ts';
import { type Node, parse } from '../syntax/tree.ts';
import { boundaries, branches, halves } from './mutants/conditions.ts';
import { effects, fields, loops, swaps } from './mutants/effects.ts';
import { calls, defaults, errors, results, terms } from './mutants/values.ts';
import type { Variant } from './mutants/variant.ts';
import { isStatement, probeBefore, statementFor, topOf } from './places.ts';
import type { Mutant, Plan, Probe, Wrap } from './types.ts';
import { isAboutCaching, isFunction, isLeftAlone, isOutOfReach, isWording } from './unimportant.ts';

/** Of the survivors on one line, the earliest here is the one that is reported. */
const OPERATORS = [
  effects,
  boundaries,
  halves,
  branches,
  errors,
  defaults,
  calls,
  swaps,
  loops,
  fields,
  terms,
  results,
];

const ownerOf = (node: Node) => node.ancestors.filter(isFunction).map(nameOf).find(Boolean) ?? '';

/** Code without its layout and its sentences. */
const gistOf = (code: string) =>
  squeeze(code.replace(/(["'`])(?:\\.|(?!\1).)*\1/g, (text) => (/\w \w/.test(text) ? '""' : text)));

function diffOf({ splice, shown = splice.text }: Variant, text: string): string {
  const lead = text.slice(text.lastIndexOf('\n', splice.start - 1) + 1, splice.start);
  const rest = /.*/.exec(text.slice(splice.end))?.[0].replace(/\s+(\/\/|#) .*/, '') ?? '';
  const line = (middle: string) => excerpt((lead.length > 90 ? `…${lead.slice(-60)}` : lead) + middle + rest, 160);
  return `- ${line(text.slice(splice.start, splice.end))}${line(shown) ? `\n+ ${line(shown)}` : ''}`;
}

function unitOf(node: Node, { splice }: Variant): Mutant['unit'] {
  const holds = ({ start, end }: Node) => start <= splice.start && splice.end <= end;
  const owner = node.ancestors.find(isFunction);
  const body = owner?.field('body');
  if (node.language !== 'js' || !body) return undefined;
  if (!holds(body)) return { start: splice.start, end: splice.end, isBlock: false, loops: [] };
  const bodies = body.all('loop').flatMap((loop) => loop.field('body') ?? []);
  const loopStarts = bodies.flatMap((inner) => (inner.is('block') ? inner.start + 1 : []));
  return { start: body.start, end: body.end, isBlock: body.is('block'), loops: loopStarts };
}

/** The probes and mutants of a file's changed lines. `nextId` numbers them across all files. */
export function planFor(file: ChangedFile, nextId: () => number): Plan {
  const { path, after: text = '' } = file;
  const root = parse(path, text);
  const added = [...addedLines(file).keys()];
  const removed = gistOf([...removedLines(file).values()].join('\n'));
  const tests = new Set(path.endsWith('.rs') ? rustTestItems(root).flat() : []);
  const caching = isAboutCaching(path);
  const isTouched = (line: number, endLine: number) => added.some((number) => line <= number && number <= endLine);
  const matters = new Set<Node>();
  const nodes = root
    .walk((node) => {
      if (!isTouched(node.line, node.endLine) || tests.has(node) || isLeftAlone(node, isStatement(node), caching))
        return false;
      return Boolean(matters.add(node));
    })
    .filter((node) => matters.has(node) || (node.is('name') && isTouched(node.line, node.line)));
  // What was only moved, wrapped or reworded is not this change's to test.
  const isNew = (node: Node) => !removed.includes(gistOf(node.text));

  const top = topOf(root);
  const probes: Probe[] = [];
  const placed = new Map<Node | undefined, number>();
  const probe = (wrap: Wrap) => probes[probes.push({ ...wrap, id: nextId() }) - 1]?.id ?? 0;
  function probeAt(statement: Node | undefined): number {
    const atLoad = { start: top, end: text.length, open: root.language === 'js' ? 'HIT;\n' : 'HIT\n', close: '' };
    const id = placed.get(statement) ?? probe(statement ? probeBefore(statement) : atLoad);
    placed.set(statement, id);
    return id;
  }

  const changed = nodes.filter((node) => isStatement(node) && added.includes(node.line) && isNew(node));
  const statements = changed
    .filter((node) => !isOutOfReach(node))
    .map((node) => {
      const holder = node.ancestors.find((above) => changed.includes(above));
      const block = node.parent?.is('block') ? node.parent : node;
      const { line, endLine } = node;
      const isBody = isFunction(
        node.ancestors.find((above) => !above.is('block') && above.kind !== 'constructor_body') ?? node,
      );
      return {
        probe: probeAt(node),
        within: holder && probeAt(holder),
        block: block.start,
        line,
        endLine,
        text: excerpt(node.text, 80),
        owner: ownerOf(node),
        isBody,
      };
    });

  const mutants = OPERATORS.flatMap((operator) =>
    nodes.flatMap((node) =>
      operator(node).flatMap((variant): Mutant | [] => {
        const { kind, splice, lesson, mayBeEquivalent, differs, needs = [] } = variant;
        const line = kind === 'loop' && node.is('loop') ? node.line : text.slice(0, splice.start).split('\n').length;
        const statement = statementFor(node);
        const subject = node.is('if', 'loop') ? (node.field('condition') ?? node) : node;
        const isLoadedOnly = !statement && !/^(js|python)$/.test(node.language);
        if (!added.includes(line) || !isNew(subject) || isLoadedOnly || (kind !== 'error-type' && isWording(node)))
          return [];
        return {
          id: nextId(),
          kind,
          file: path,
          line,
          owner: ownerOf(node),
          splice,
          lesson,
          mayBeEquivalent,
          diff: variant.diff ?? diffOf(variant, text),
          needs: [statement, ...needs.filter(isStatement)].map(probeAt),
          differs: differs && statement && probe(differs),
          unit: unitOf(node, variant),
        };
      }),
    ),
  );
  return { path, text, top, probes, statements, mutants };
}
