import type { Gap } from '../../engine/evidence.ts';
import { listSome, plural } from '../../lib/format.ts';
import { groupBy } from '../../lib/group-by.ts';
import { excerpt } from '../findings.ts';
import type { GapReport } from '../types.ts';
import type { Mutant, Plan, Search } from './types.ts';

const MOST_PER_FUNCTION = 3;
const MOST_GAPS = 12;

type Placed = Gap & { owner: string };

function unreached({ path, text, probes, statements }: Plan, { hits, near }: Search): Placed[] {
  const isHit = (id?: number) => id === undefined || Boolean(hits?.has(id));
  // Such a file is for another system, and was not even compiled.
  const isForOthers =
    path.endsWith('.go') && (/^\/\/go:build /m.test(text) || /_(windows|darwin|plan9|js|wasm|\w*bsd)\.go$/.test(path));
  if (isForOthers && !probes.some(({ id }) => isHit(id))) return [];
  const missed = statements.filter(({ probe, within }) => !isHit(probe) && isHit(within));
  const tests = near ? 'None of the tests near the change' : 'No test';
  return [...groupBy(missed, ({ block }) => block).values()].flatMap(([first, ...rest]) => {
    if (!first) return [];
    const { line, owner, isBody, block } = first;
    const endLine = (rest.at(-1) ?? first).endLine;
    const isWhole =
      isBody &&
      owner &&
      first.within === undefined &&
      !statements.some((other) => other.block === block && isHit(other.probe));
    const what = endLine > line ? `lines ${line} to ${endLine}` : 'this line';
    return {
      kind: 'not-run',
      file: path,
      line,
      owner,
      evidence: `${first.text}\n${tests} runs ${what}${isWhole ? `, in \`${owner}\`` : ''}.`,
    };
  });
}

/** An edit that was repeated in many places is one gap, which names the other places. */
function withoutRepeats(gaps: Placed[]): Placed[] {
  return [...groupBy(gaps, ({ evidence }) => evidence.replace(/(["']).*?\1/g, '')).values()].flatMap((alike) => {
    const [first, ...others] = alike;
    if (!first || others.length < 2) return alike;
    const places = listSome(
      others.map(({ file, line }) => `${file}:${line}`),
      5,
    );
    return { ...first, evidence: `${first.evidence} The same holds at ${places}.` };
  });
}

/** A few gaps for each function, since one new test often closes several, and from all functions in turn. */
function chosen(gaps: Placed[]): Gap[] {
  const firstOfEach = (all: Placed[], keyOf: (gap: Placed) => string) =>
    [...groupBy(all, keyOf).values()].flatMap((own) => own.slice(0, 1));
  const lines = firstOfEach(
    firstOfEach(gaps, ({ file, line }) => `${file}:${line}`),
    ({ file, owner, evidence }) => `${file} ${owner} ${evidence}`,
  );
  // One test with a longer list closes the gaps of all the loops in a function.
  const distinct = firstOfEach(lines, ({ file, line, owner, kind }) => `${file} ${kind === 'loop' ? owner : line}`);
  const functions = [...groupBy(withoutRepeats(distinct), ({ file, owner }) => `${file} ${owner}`).values()];
  return Array.from({ length: MOST_PER_FUNCTION }, (_, rank) => functions.flatMap((own) => own[rank] ?? []))
    .flat()
    .slice(0, MOST_GAPS)
    .map(({ kind, file, line, evidence }) => ({ kind, file, line, evidence }))
    .toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
}

/** What a search found, as far as it got. */
export function reportOf(search: Search, unused: Gap[], unreadFiles: number): GapReport {
  const { plans, verdicts, hits, obstacle, limitMs } = search;
  const mutants = plans.flatMap((plan) => plan.mutants);
  const count = (wanted?: string) => mutants.filter((mutant) => verdicts.get(mutant) === wanted).length;
  const survivors = mutants.filter((mutant) => verdicts.get(mutant) === 'survived');
  // Where no test needs a branch's effect, its condition or its loop is the same gap.
  const needless = new Set<number | undefined>(
    survivors.flatMap(({ kind, needs: [own] }) => (kind === 'effect' ? (own ?? []) : [])),
  );
  // Nor is a loop a gap of its own where what it does first is one.
  const open = new Set(survivors.flatMap(({ kind, needs: [own] }) => (/^(effect|condition)$/.test(kind) ? own : [])));
  const isImplied = ({ kind, needs: [, inner] }: Mutant) =>
    inner !== undefined && (kind === 'loop' ? open.has(inner) : kind === 'condition' && needless.has(inner));
  // Where no test needs a statement or a branch at all, nor does it need the parts.
  const isWithinNeedless = (inner: Mutant) =>
    survivors.some(
      (outer) =>
        outer.file === inner.file &&
        outer.line < inner.line &&
        inner.splice.end <= (outer.removesUpTo ?? 0) &&
        !isImplied(outer),
    );
  const found: Placed[] = [
    ...unused.map((gap) => ({ ...gap, owner: `${gap.line}` })),
    ...(hits ? plans.flatMap((plan) => unreached(plan, search)) : []),
    ...survivors
      .filter((mutant) => !isImplied(mutant) && !isWithinNeedless(mutant))
      .map(({ kind, file, line, owner, diff, lesson }) => ({
        kind,
        file,
        line,
        owner,
        evidence: `${diff}\n${lesson}`,
      })),
  ];
  const gaps = chosen(found);
  const more = new Set(found.map(({ file, line }) => `${file}:${line}`)).size - gaps.length;
  const [untried, limit] = [count(undefined), `${Math.round(limitMs / 1000)} s`];
  const notes = [
    obstacle !== undefined &&
      `Gaps were not looked for, since the tests fail with probes in the changed lines: ${excerpt(obstacle, 200)}`,
    obstacle === undefined &&
      !hits &&
      plans.length > 0 &&
      `Gaps were not looked for: the tests did not end within the limit of ${limit}. Raise \`gap-time\` to give them more.`,
    hits &&
      untried > 0 &&
      `The limit of ${limit} left ${untried} of ${mutants.length} wrong versions untried. Raise \`gap-time\` to try them.`,
    search.isRewrite &&
      'The change mostly restates old code and adds no test, so gaps were looked for only in its new branches, limits, defaults and errors.',
    unreadFiles > 0 && `The change is large, so gaps were not looked for in ${unreadFiles} of its files.`,
    more > 0 && `${plural(more, 'more line')} with a gap ${more === 1 ? 'is' : 'are'} not shown.`,
  ].filter((note) => typeof note === 'string');
  return {
    gaps,
    mutants: { killed: count('killed'), survived: count('survived'), unbuilt: count('unbuilt'), untried },
    notes,
  };
}
