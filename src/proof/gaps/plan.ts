import { addedLines, type ChangedFile, removedLines } from '../change/change.ts';
import { excerpt } from '../findings.ts';
import { nameOf } from '../syntax/functions.ts';
import { withoutEndComment } from '../syntax/languages.ts';
import { rustTestItems } from '../syntax/tests.ts';
import { type Node, parse } from '../syntax/tree.ts';
import { boundaries, branches, choices, halves, oddChoices, searches } from './mutants/conditions.ts';
import { defaults } from './mutants/defaults.ts';
import { cleanUps, copies, effects, fields, transactions } from './mutants/effects.ts';
import { errors } from './mutants/errors.ts';
import { failedRounds, loops } from './mutants/loops.ts';
import { lateRefusals, orders, swaps } from './mutants/order.ts';
import { insertions, numbers } from './mutants/outputs.ts';
import { anchors, marks } from './mutants/patterns.ts';
import { queries } from './mutants/queries.ts';
import { slips } from './mutants/slips.ts';
import { entries, members } from './mutants/tables.ts';
import { calls, cuts, newArguments, newSteps, results, terms, windows } from './mutants/values.ts';
import type { Variant } from './mutants/variant.ts';
import { isOldError, noveltyOf } from './novelty.ts';
import { isStatement, probeBefore, statementFor, topOf } from './places.ts';
import { rewriteOf } from './rewrite.ts';
import type { Mutant, Plan, Probe, Wrap } from './types.ts';
import { isAboutCaching, isFunction, isLeftAlone, isOutOfReach, isWording } from './unimportant.ts';

/** They are tried in this order, those that tests most often miss first. A line's first survivor is its gap. */
const OPERATORS = [
  effects,
  transactions,
  cleanUps,
  errors,
  defaults,
  orders,
  swaps,
  lateRefusals,
  loops,
  failedRounds,
  fields,
  newArguments,
  newSteps,
  boundaries,
  halves,
  choices,
  oddChoices,
  anchors,
  marks,
  queries,
  entries,
  members,
  copies,
  slips,
  calls,
  searches,
  branches,
  windows,
  cuts,
  terms,
  results,
  insertions,
  numbers,
];

/** A rewrite is meant to act as before. Its other wrong versions mostly mean the same, or show what was untested already. */
const TRIED_IN_REWRITES = new Set(['boundary', 'default', 'error-type']);

const ownerOf = (node: Node) => node.ancestors.filter(isFunction).map(nameOf).find(Boolean) ?? '';

/** The line before and after. A long one is shown from just before the place where the two part. */
function diffOf({ splice, shown = splice.text }: Variant, { text, language }: Node['source']): string {
  const lead = text.slice(text.lastIndexOf('\n', splice.start - 1) + 1, splice.start);
  const rest = withoutEndComment(/.*/.exec(text.slice(splice.end))?.[0] ?? '', language);
  const [old = '', now = ''] = [text.slice(splice.start, splice.end), shown].map((middle) =>
    `${lead}${middle}${rest}`.replace(/\s+/g, ' ').trim(),
  );
  let same = 0;
  while (same < old.length && old[same] === now[same]) same++;
  const line = (whole: string) => excerpt(same > 100 ? `…${whole.slice(same - 60)}` : whole, 160);
  return `- ${line(old)}${now ? `\n+ ${line(now)}` : ''}`;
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

/** The line of a place in the file, counted from a node near it. */
function lineAt(position: number, { start, line, source: { text } }: Node): number {
  const breaks = text.slice(Math.min(position, start), Math.max(position, start)).split('\n').length - 1;
  return line + Math.sign(position - start) * breaks;
}

/** The probes and mutants of a file's changed lines. `nextId` numbers them across all files, and `moved` is all that the change removed. */
export function planFor(
  file: ChangedFile,
  nextId: () => number,
  { types = '', moved = '', rewrite = rewriteOf([file]) } = {},
): Plan {
  const { path, after: text = '' } = file;
  const root = parse(path, text);
  const added = [...addedLines(file).keys()];
  const surroundings = { removed: [...removedLines(file).values()].join('\n'), types };
  const isNew = noveltyOf(file, root, moved, rewrite);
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
    .filter(
      (node) =>
        matters.has(node) ||
        ((node.is('name', 'string') || (node.is('number') && isStatement(node))) && isTouched(node.line, node.line)),
    );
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

  const isChanged = (node: Node) => added.includes(node.line) || !node.walk().slice(1).some(isStatement);
  const changed = nodes.filter((node) => isStatement(node) && !node.is('block') && isChanged(node) && isNew(node));
  const statements = changed
    .filter((node) => !isOutOfReach(node) && !isOldError(node, added, surroundings.removed))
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

  const mutants = OPERATORS.flatMap((operator, rank) =>
    nodes.flatMap((node) =>
      operator(node, surroundings).flatMap((variant): Mutant | [] => {
        const { kind, splice, support, removesUpTo, lesson, mayBeEquivalent, differs, onlyIf, needs = [] } = variant;
        if (rewrite.isWhole && !TRIED_IN_REWRITES.has(kind)) return [];
        // Old tests passed without a new way out, so if they take it, it is only faster.
        if (variant.skipsAnswer && !rewrite.isTested && file.before) return [];
        const start = splice.start + text.slice(splice.start, splice.end).search(/\S|$/);
        // The type and the code of an error are one gap, though they stand on two lines.
        const isOfWhole = kind === 'loop' ? node.is('loop') : kind === 'error-type' && added.includes(node.line);
        const line = isOfWhole ? node.line : lineAt(start, node);
        const statement = statementFor(node);
        const subject = variant.subject ?? (node.is('if', 'loop') ? (node.field('condition') ?? node) : node);
        const isLoadedOnly = !statement && !/^(js|python)$/.test(node.language);
        if (
          !added.includes(line) ||
          !isNew(subject) ||
          (isLoadedOnly && kind !== 'default') ||
          (kind !== 'error-type' && isWording(node))
        )
          return [];
        return {
          id: nextId(),
          kind,
          file: path,
          line,
          owner: ownerOf(node),
          rank,
          splice,
          support,
          removesUpTo,
          lesson,
          mayBeEquivalent,
          diff: variant.diff ?? diffOf(variant, root.source),
          needs: isLoadedOnly ? [] : [statement, ...needs.filter(isStatement)].map(probeAt),
          differs: differs && statement && probe(differs),
          onlyIf: onlyIf && probe(onlyIf),
          unit: unitOf(node, variant),
        };
      }),
    ),
  );
  return { path, text, top, probes, statements, mutants };
}
