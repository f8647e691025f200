import { parse as parsePath } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Gap } from '../../engine/evidence.ts';
import { listSome, plural } from '../../lib/format.ts';
import { recall, remember } from '../checks/cache.ts';
import { commandsFor } from '../checks/commands.ts';
import { runTouched } from '../checks/projects.ts';
import { isSuiteFile, runFiles } from '../checks/narrow.ts';
import { testsNear } from '../checks/related.ts';
import { type Check, type CheckRun, earlierRun, finished } from '../checks/run.ts';
import { addedLines, type Change, type ChangedFile, readChange, removedLines } from '../change/change.ts';
import { filesHolding, readFiles } from '../change/trees.ts';
import { excerpt } from '../findings.ts';
import { groupBy } from '../../lib/group-by.ts';
import type { Repo } from '../../lib/repo.ts';
import { isTestPath } from '../../lib/test-paths.ts';
import { squeeze } from '../syntax/expressions.ts';
import { languageOf } from '../syntax/languages.ts';
import type { GapReport, ProofContext } from '../types.ts';
import { typesUsedIn } from './mutants/errors.ts';
import { planFor } from './plan.ts';
import { runSearch } from './search.ts';
import { changedSource, MOST_FILES } from './source.ts';
import type { Plan, Search } from './types.ts';
import { unfinishedWork } from './unfinished/index.ts';

const [SHORTEST_LIMIT_MS, LONGEST_LIMIT_MS] = [60_000, 300_000];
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
  const functions = [...groupBy(withoutRepeats(lines), ({ file, owner }) => `${file} ${owner}`).values()];
  return Array.from({ length: MOST_PER_FUNCTION }, (_, rank) => functions.flatMap((own) => own[rank] ?? []))
    .flat()
    .slice(0, MOST_GAPS)
    .map(({ kind, file, line, evidence }) => ({ kind, file, line, evidence }))
    .toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
}

function reportOf(search: Search, unused: Gap[], unreadFiles: number): GapReport {
  const { plans, verdicts, hits, obstacle, limitMs } = search;
  const mutants = plans.flatMap((plan) => plan.mutants);
  const count = (wanted?: string) => mutants.filter((mutant) => verdicts.get(mutant) === wanted).length;
  const survivors = mutants.filter((mutant) => verdicts.get(mutant) === 'survived');
  // Where no test needs a branch's effect, its condition or its loop is the same gap.
  const needless = new Set<number | undefined>(
    survivors.flatMap(({ kind, needs: [own] }) => (kind === 'effect' ? (own ?? []) : [])),
  );
  const found: Placed[] = [
    ...unused.map((gap) => ({ ...gap, owner: `${gap.line}` })),
    ...(hits ? plans.flatMap((plan) => unreached(plan, search)) : []),
    ...survivors
      .filter(({ kind, needs: [, branch] }) => !/^(condition|loop)$/.test(kind) || !needless.has(branch))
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
    unreadFiles > 0 && `The change is large, so gaps were not looked for in ${unreadFiles} of its files.`,
    more > 0 && `${plural(more, 'more line')} with a gap ${more === 1 ? 'is' : 'are'} not shown.`,
  ].filter((note) => typeof note === 'string');
  return {
    gaps,
    mutants: { killed: count('killed'), survived: count('survived'), unbuilt: count('unbuilt'), untried },
    notes,
  };
}

/** The source that declares the error types and enums that these files' new lines use. */
async function typesOf(repo: Repo, { head }: Change, files: ChangedFile[]): Promise<string> {
  const names = new Set(files.flatMap((file) => [...addedLines(file).values()].flatMap(typesUsedIn)));
  const holders = await filesHolding(
    repo,
    head,
    [...names].flatMap((name) => [`class ${name}`, `enum ${name}`]),
  );
  return [...(await readFiles(repo, head, holders.filter(languageOf).slice(0, MOST_FILES))).values()].join('\n');
}

/** The tests that name a changed module. Where there are none, those that name a module which uses one. */
async function nearestTests(repo: Repo, change: Change): Promise<string[] | undefined> {
  const near = await testsNear(repo, change);
  // Go's tests lie beside their source, and Rust's inside it.
  if (near.some((path) => isSuiteFile(path) || /\.(go|rs)$/.test(path))) return near;
  const users = await filesHolding(
    repo,
    change.head,
    near.filter(languageOf).map((path) => parsePath(path).name),
  );
  const further = await testsNear(repo, {
    ...change,
    files: users.filter(languageOf).map((path) => ({ path, tooLarge: false })),
  });
  return further.some(isSuiteFile) ? further : undefined;
}

/** What the tests leave open about the changed lines. `suite` is their run on the change. */
export async function findGaps(context: ProofContext, change: Change, suite: CheckRun): Promise<GapReport> {
  const { repo, settings, workspace } = context;
  // Documents don't bear on the tests, and a run often adds them last.
  const code = change.files.flatMap(({ path }) =>
    /\.(md|adoc)$/.test(path) ? [] : [path, change.head.entries.get(path)?.id],
  );
  const key = ['gaps', change.base.tree, code, suite.command, settings.get('gap-time'), await workspace.fingerprint()];
  const known = context.fresh ? undefined : recall<GapReport>(repo, key);
  if (known) return known;

  const all = changedSource(change);
  const types = await typesOf(repo, change, all.slice(0, MOST_FILES));
  const removed = change.files.flatMap((file) =>
    languageOf(file.path) && !isTestPath(file.path) ? [...removedLines(file).values()] : [],
  );
  const moved = squeeze(removed.join('\n'));
  const limitMs =
    settings.get('gap-time') ?? Math.min(Math.max(suite.durationMs * 5, SHORTEST_LIMIT_MS), LONGEST_LIMIT_MS);
  const limit = AbortSignal.timeout(Math.round(limitMs));
  // Reading a very large change must leave time to run its tests.
  const readingLimit = AbortSignal.timeout(Math.round(limitMs / 3));
  const files: ChangedFile[] = [];
  const plans: Plan[] = [];
  let count = 0;
  for (const file of all.slice(0, MOST_FILES)) {
    if (readingLimit.aborted) break;
    files.push(file);
    const plan = planFor(file, () => ++count, { types, moved });
    if (plan.probes.length + plan.mutants.length > 0) plans.push(plan);
    // The parser frees its trees only between turns of the event loop.
    await setImmediate();
  }
  const near = suite.partial || suite.durationMs * 5 > limitMs ? await nearestTests(repo, change) : undefined;
  const signal = AbortSignal.any([limit, ...(context.signal ? [context.signal] : [])]);
  const search: Search = { context, change, suite, plans, near, signal, limitMs, verdicts: new Map() };
  const [searched, unfinished] = await Promise.allSettled([
    plans.length > 0 && runSearch(search),
    unfinishedWork(repo, change, files),
  ]);
  if (searched.status === 'rejected' && (!limit.aborted || context.signal?.aborted)) throw searched.reason;
  if (unfinished.status === 'rejected') throw unfinished.reason;
  const report = reportOf(search, unfinished.value, all.length - files.length);
  if (!limit.aborted && search.hits) remember(repo, key, report);
  return report;
}

/** The gaps of a commit that has just been proven, so that its tests' run is in the cache. */
export async function gapsOfCommit(context: ProofContext, base: string, commit: string): Promise<GapReport> {
  const change = await readChange(context.repo, base, commit);
  const { test: command } = await commandsFor(context, change.base, change.head);
  const near = await testsNear(context.repo, change);
  const runTests = async (check: Check) =>
    (await earlierRun(context, check, change.head)) ?? runFiles(context, check, change.head, near, { reuse: finished });
  const { run } = await runTouched(context, change, command, runTests);
  const mutants = { killed: 0, survived: 0, unbuilt: 0, untried: 0 };
  return run ? findGaps(context, change, run) : { gaps: [], mutants, notes: [] };
}
