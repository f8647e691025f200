import { dispositionsIn, renderArtifact, rowTable } from '../../artifacts/artifact.ts';
import type { Section } from '../../contracts/brief.ts';
import { describeRow } from '../../contracts/review.ts';
import type { Run } from '../../engine/flow.ts';
import { dispositionOf, isSerious, tally } from '../../engine/rows.ts';
import { plural } from '../../lib/format.ts';
import { bullets } from '../../lib/markdown.ts';
import { matcher, pathsOf } from '../../lib/writable-paths.ts';
import { type Report, reviewBy, type ReviewSubject } from '../shared/review-wave.ts';
import { schedule } from '../shared/schedule.ts';
import { evidenceOf, grant, union, type Work } from '../shared/work.ts';
import { adrBrief, designBrief, taskBrief } from './briefs.ts';
import { diagnose } from './diagnose.ts';
import { awaitBaseline, fixBy, proveTasks } from './implement.ts';
import { fixSignals } from './judge.ts';
import { showGate } from './research.ts';
import type { Signal } from './rules/chain.ts';
import { type Assignment, tasksOf } from './rules/documents.ts';
import { ownership, type Redo, tiersOf, type Track } from './track.ts';

const FILE = 'review.md';
const FIXES_A_TIER = 2;

type Rows = Report['rows'];

interface Scope {
  id: string;
  /** Its files that have changed. */
  paths: string[];
  tasks: Assignment[];
  needs: [];
}

/** Each changed file goes to the first scope whose tasks own it, and one that none owns to the last. */
function scopesOf({ documents }: Track, changed: string[]): Scope[] {
  const tasks = tasksOf(documents);
  const scopes = union(tasks.map(({ scope }) => scope)).map((id) => {
    const own = tasks.filter(({ scope }) => scope === id);
    return { id, tasks: own, owns: matcher(own.flatMap(({ paths }) => paths)) };
  });
  const scopeOf = new Map(changed.map((path) => [path, scopes.find(({ owns }) => owns(path)) ?? scopes.at(-1)]));
  return scopes.flatMap((scope): Scope[] => {
    const paths = changed.filter((path) => scopeOf.get(path) === scope);
    return paths.length > 0 ? [{ id: scope.id, tasks: scope.tasks, needs: [], paths }] : [];
  });
}

const fix = (run: Run, work: Work, design: Section[], rows: Rows) =>
  fixBy(run, work, 'review-fix-lead', [...design, { title: 'Findings', text: rows.map(describeRow).join('\n') }]);

/** Reviews and fixes, until nothing blocks, a fix changes nothing or the cap is met. */
async function reviewLoop(
  run: Run,
  work: Work,
  reader: { role: string; prefix: string; tier?: 'fast' | 'final' },
  subject: Omit<ReviewSubject, 'commit'>,
): Promise<{ rows: Rows; wasClean: boolean }> {
  const reviewer = { ...reader, task: 'review', worktree: work.worktree } as const;
  let report: Report | undefined;
  for (let fixes = 0; ; fixes++) {
    report = await reviewBy(run, reviewer, { ...subject, commit: work.head }, report);
    const blocking = report.rows.filter((row) => isSerious(row) && !row.misplaced);
    if (blocking.length === 0 || fixes === FIXES_A_TIER || !(await fix(run, work, subject.brief, blocking)))
      return { rows: report.rows, wasClean: fixes === 0 && blocking.length === 0 };
  }
}

/** Reviews the scopes side by side, on the fast tier and then, if that found a fault, the final one. Then the branch as a whole. */
async function reviewChange(run: Run, track: Track, base: string, changed: string[]): Promise<Rows> {
  const { work } = track;
  const scopes = scopesOf(track, changed);
  const found = new Map<string, Rows>();
  const isOnlyReview = track.input.lean && scopes.length === 1;
  let before = work.head;
  await schedule(run, work, scopes, {
    async perform({ id, tasks, paths }, { run: lane, fork }) {
      const say = `The scope is ${id}.${isOnlyReview ? ' It is the whole change, and nobody reviews it after you.' : ''}`;
      const brief = [{ say }, ...taskBrief(track, tasks)];
      for (const tier of tiersOf(track, 'reviewer')) {
        const subject = { base, brief, proof: work.proof, paths: union(paths, fork.touched) };
        const { rows, wasClean } = await reviewLoop(lane, fork, { role: 'reviewer', prefix: 'R', tier }, subject);
        found.set(id, rows);
        if (wasClean && track.input.lean) break;
      }
    },
  });
  await proveTasks(run, track, work.head !== before);

  before = work.head;
  const brief = [...adrBrief(track), ...designBrief(track)];
  const paths = union(changed, work.touched);
  const subject = { base, brief, proof: work.proof, paths };
  const whole = isOnlyReview ? [] : (await reviewLoop(run, work, { role: 'pr-reviewer', prefix: 'R' }, subject)).rows;
  await proveTasks(run, track, work.head !== before);
  return [...scopes.flatMap(({ id }) => found.get(id) ?? []), ...whole].map((row, index) => ({
    ...row,
    id: `R${index + 1}`,
  }));
}

/** Reviews the code that has changed since it was last reviewed, if any has. */
export async function review(run: Run, track: Track): Promise<Redo | undefined> {
  const { work, input } = track;
  for (;;) {
    const base = track.reviewed ?? input.since ?? work.base;
    const changes =
      base === work.head ? [] : await run.step(run.next('changes'), 'changes', { from: base, to: work.head });
    const changed = pathsOf(changes).filter(ownership(track));
    if (changed.length === 0) return undefined;
    await awaitBaseline(run, track);
    const rows = await reviewChange(run, track, base, changed);
    const shown = work.head;

    const status = rows.length > 0 ? 'findings_remain' : 'zero_findings';
    const scopes = scopesOf(track, changed).map(({ id, paths }) => `${id}: ${plural(paths.length, 'file')}`);
    const head = { phase: 'track-review', status, issues_summary: tally(rows) };
    const body = { Scopes: bullets(scopes), Findings: rowTable(rows) };
    const what = 'A review of each scope, then of the whole branch.';
    const text = renderArtifact({ head, what, decision: status, rows, body });
    await run.step(run.next('artifacts'), 'artifacts', { texts: { [FILE]: text } });
    const answer = await showGate(run, track, {
      id: 'review',
      title: 'Review',
      decided: [`${rows.length > 0 ? plural(rows.length, 'finding') : 'No findings'} in ${scopes.join(', ')}`],
      rows,
      ...evidenceOf(work),
      artifacts: [FILE],
      choices: { approve: 'go on', changes: 'say what is wrong; it goes to the phase that owns its cause' },
      clear: !rows.some(isSerious),
    });
    const findings = { title: "The review's findings", text: rows.map(describeRow).join('\n') };
    if (answer.choice === 'changes') return diagnose(run, track, [findings, { person: answer.text ?? '' }]);

    track.reviewed = shown;
    const typed = { ...dispositionsIn(answer.edits[FILE] ?? '', rows), ...answer.dispositions };
    const chosen = Object.fromEntries(rows.map((row) => [row.id, dispositionOf(row, typed)]));
    if (rows.length > 0) await run.step(run.next('dispositions'), 'dispositions', { names: [FILE], chosen });
    const toFix = rows.filter(({ id }) => chosen[id] === 'mitigate');
    const isFixed = toFix.length > 0 && (await fix(run, work, taskBrief(track, tasksOf(track.documents)), toFix));
    const left = rows.filter((row) => (toFix.includes(row) ? !isFixed : chosen[row.id] !== 'accept'));
    track.left.push(...left.map((row) => `Still open: ${describeRow(row)}`));
    await proveTasks(run, track, work.head !== shown);
  }
}

/** Finds the copies that the change has made, has them judged, and has the real ones joined. */
export async function removeDuplication(run: Run, track: Track): Promise<void> {
  const { work, input } = track;
  const role = 'dry-fix-lead';
  async function look(): Promise<Signal[]> {
    const range = { track: input.id, from: input.since ?? work.base, commit: work.head };
    const pairs = await run.step(run.next('clones'), 'track-clones', range);
    const isOwn = ownership(track);
    return pairs.filter(({ restsOn }) => restsOn.some(isOwn));
  }
  async function repair(problems: Section[], pairs: Signal[]): Promise<void> {
    await awaitBaseline(run, track);
    // The older copy may have to export what they share.
    grant(work, { paths: pairs.flatMap(({ restsOn }) => restsOn) });
    const brief = [...problems, ...pairs.map(({ id, case: pair }) => ({ title: id, text: pair?.evidence ?? '' }))];
    await proveTasks(run, track, await fixBy(run, work, role, brief));
  }
  await fixSignals(run, track, { author: role, look, repair });
}
