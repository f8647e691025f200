import type { Section } from '../../contracts/brief.ts';
import type { TaskResult } from '../../contracts/results.ts';
import type { Run } from '../../engine/flow.ts';
import { listSome } from '../../lib/format.ts';
import type { WritablePaths } from '../../lib/writable-paths.ts';
import { settleBaseline } from '../shared/baseline.ts';
import { closeGaps } from '../shared/gaps.ts';
import { newRepairs, proveUntilSound } from '../shared/prove.ts';
import { schedule } from '../shared/schedule.ts';
import { addNotes, type Work } from '../shared/work.ts';
import { write } from '../shared/write.ts';
import { taskBrief } from './briefs.ts';
import { fixSignals, linesOf, onLinks, sign } from './judge.ts';
import { showGate, withResearch } from './research.ts';
import { type Assignment, tasksOf } from './rules/documents.ts';
import type { Format } from './rules/formats.ts';
import { RECORDS } from './rules/layout.ts';
import { packBatches } from './rules/plan.ts';
import { openTasks, refresh, save, textsOf, type Track } from './track.ts';

type Built = TaskResult<'track-task'>;

/** A role that writes code may not change the track's records. */
const codePaths = (allow: string[]): WritablePaths => ({
  allow: allow.filter((path) => !RECORDS.includes(path)),
  tests: true,
  deny: RECORDS,
});

/** Waits for the project's checks on the base. Call it before any code is written or proven. */
export async function awaitBaseline(run: Run, track: Track): Promise<void> {
  if (track.hasBaseline) return;
  await settleBaseline(run.scope(run.next('baseline')), track.work, track.baseline);
  track.hasBaseline = true;
}

function build(run: Run, track: Track, work: Work, brief: Section[]): Promise<Built> {
  const job = { role: 'implementer', task: 'track-task' } as const;
  const call = (answers: Section[]) =>
    write(run, work, { ...job, paths: codePaths(work.allow), brief: [...brief, ...answers] });
  return withResearch(run, track, call, work);
}

/** A writer that answers findings, and may dispute them. Gives whether the code changed. */
export async function fixBy(run: Run, work: Work, role: string, brief: Section[]): Promise<boolean> {
  const before = work.head;
  const { disputed } = await write(run, work, { role, task: 'track-fix', paths: codePaths(work.allow), brief });
  addNotes(work, ...disputed.map((why) => `${role} disputes a finding: ${why}`));
  return work.head !== before;
}

function bindingsBrief({ documents }: Track, only?: string[]): Section {
  const bound = Object.entries(documents.bindings?.criteria ?? {}).filter(([id]) => only?.includes(id) ?? true);
  return {
    title: 'Bindings so far',
    text: bound.map(([id, binding]) => `${id} ${JSON.stringify(binding)}`).join('\n'),
  };
}

/** The bindings on record with the writers' own in their place. Writers that share a criterion add to each other. */
function withBindings({ documents }: Track, results: Built[]): Format<'bindings'> {
  const bindings = results.flatMap((result) => result.bindings);
  const waivers = results.flatMap((result) => result.waivers);
  const criteria = (documents.spec?.acceptance_criteria ?? []).flatMap(({ id }) => {
    const isFor = ({ criterion }: { criterion: string }) => criterion.trim().toLowerCase() === id.toLowerCase();
    const tests = bindings.filter(isFor).flatMap((binding) => binding.tests);
    const waiver = waivers.find(isFor)?.reason;
    const binding = tests.length > 0 ? { tests } : waiver ? { tests, waiver } : documents.bindings?.criteria[id];
    return binding ? [[id, binding]] : [];
  });
  return { schema_version: 1, criteria: Object.fromEntries(criteria) };
}

/** Sends the implementer back to the code that is there. */
export async function rework(run: Run, track: Track, brief: Section[]): Promise<void> {
  await awaitBaseline(run, track);
  const open = new Set(openTasks(track).map(({ id }) => id));
  const built = tasksOf(track.documents).filter(({ id }) => !open.has(id));
  const result = await build(run, track, track.work, [...taskBrief(track, built), bindingsBrief(track), ...brief]);
  await save(run, track, 'Bind the tests', textsOf(track, { bindings: withBindings(track, [result]) }));
}

/** Resolves once the checks pass, each built entry is in the code, and each built criterion has its tests or a signed waiver. */
export async function proveTasks(run: Run, track: Track, hasNewCode: boolean): Promise<void> {
  const { work } = track;
  const look = () => onLinks(track, 'code', 'tests');
  let isProven = !hasNewCode;
  // A repair for one check may break the other, so neither count starts again.
  const [forProof, forChain] = [newRepairs(), newRepairs()];
  const repair = async (brief: Section[]) => {
    await rework(run, track, brief);
    isProven = false;
  };
  for (;;) {
    await refresh(run, track);
    if (!isProven) await proveUntilSound(run, work, 'related', repair, forProof);
    isProven = true;
    await fixSignals(run, track, { author: 'implementer', look, repair, repairs: forChain });
    if (!isProven) continue;
    const waivers = look().filter(({ awaits }) => awaits === 'signature');
    if (waivers.length === 0) return;
    const { choice, text, by } = await showGate(run, track, {
      id: 'waiver',
      title: 'Criteria that no test shows',
      decided: waivers.map(({ id, text }) => `${id} ${text}`),
      attention: linesOf(waivers),
      choices: {
        approve: 'sign these waivers, and check the criteria yourself',
        changes: 'have tests written, with your advice',
      },
    });
    const ids = waivers.map(({ id }) => id);
    if (choice === 'approve') await sign(run, track, waivers, { by, reason: text });
    else await repair([{ say: `The person has refused to waive ${listSome(ids, 50)}.` }, { person: text ?? '' }]);
  }
}

async function buildBatch(run: Run, track: Track, tasks: Assignment[]): Promise<void> {
  const results = new Map<string, Built>();
  const { bases } = track;
  const scheduled = tasks.map((task) => ({ ...task, needs: task.depends_on }));
  await schedule(run, track.work, scheduled, {
    async perform(task, { run: lane, fork, redo }) {
      const again =
        'This task was built before, and its part of the design has changed since. Bring the code into line. Where a test shows a criterion already, only bind it.';
      const brief = [
        { title: `Your task, ${task.id}`, text: task.description },
        { say: task.status === 'done' ? again : '' },
        ...taskBrief(track, [task]),
        bindingsBrief(track, task.covers),
        ...redo,
      ];
      results.set(task.id, await build(lane, track, fork, brief));
    },
  });
  const { plan } = track.documents;
  const done = plan?.tasks.map((task) =>
    results.has(task.id) ? { ...task, status: 'done' as const, built_from: bases[task.id] } : task,
  );
  const bindings = withBindings(track, [...results.values()]);
  const texts = textsOf(track, { bindings, plan: plan && done && { ...plan, tasks: done } });
  await save(run, track, `Mark ${listSome([...results.keys()].sort())} done`, texts);
}

/** Builds the tasks that are open, a batch at a time. A task whose part of the design is as it was stays done. */
export async function implement(run: Run, track: Track, asked?: Section[]): Promise<void> {
  for (const ids of packBatches(tasksOf(track.documents), track.settings.batchLines)) {
    const tasks = openTasks(track).filter(({ id }) => ids.includes(id));
    if (tasks.length === 0) continue;
    const batch = run.scope(run.next('batch'));
    await awaitBaseline(run, track);
    await buildBatch(batch, track, tasks);
    await proveTasks(batch, track, true);
  }
  if (asked) await rework(run, track, asked);
  await proveTasks(run, track, asked !== undefined);
  const brief = taskBrief(track, tasksOf(track.documents));
  const closing = run.scope('gaps');
  await closeGaps(closing, track.work, { role: 'implementer', paths: codePaths(track.work.allow), brief }, () =>
    proveTasks(closing, track, true),
  );
}
