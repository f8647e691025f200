import { choreTask, isOneChain, type Part } from './rules.ts';
import { type PlannedTask, wavesOf } from '../shared/tasks.ts';
import type { Run } from '../../engine/flow.ts';
import { type Lane, schedule } from '../shared/schedule.ts';
import { union } from '../shared/work.ts';
import { batchesOf, recordItems, withNewFiles, workBatch } from './chores.ts';
import { type Job, jobBrief } from './job.ts';
import { buildPart, type PartReport } from './part.ts';
import type { RoundPlan } from './plan.ts';

interface TeamTask extends PlannedTask {
  perform(lane: Lane): Promise<PartReport | void>;
}

/** Joins a chain of parts into one, so that the brain builds them in one call. */
function asOnePart(chain: Part[]): Part {
  const ids = chain.map(({ id }) => id);
  const checks = union(chain.map(({ check }) => check));
  return {
    id: ids.at(-1) ?? '',
    goal: chain.map(({ goal }) => goal).join('\n\nThen: '),
    paths: union(...chain.map(({ paths }) => paths)),
    needs: union(...chain.map(({ needs }) => needs)).filter((need) => !ids.includes(need)),
    check: checks.length > 1 ? checks.map((check) => `(\n${check}\n)`).join(' && ') : checks.join(''),
  };
}

/** Does a round's parts and chores, and gives each one's report by its id. */
export async function runTeam(run: Run, job: Job, plan: RoundPlan): Promise<Map<string, PartReport>> {
  const { chores, guarded } = plan;
  const reports = new Map<string, PartReport>();
  const alone = isOneChain(plan.parts);
  // The parts stay separate if a chore must run between them.
  const isOneSitting = alone && plan.parts.length > 1 && chores.every(({ needs }) => needs.length === 0);
  const parts = isOneSitting ? [asOnePart(wavesOf(plan.parts).flat())] : plan.parts;

  const tasks: TeamTask[] = parts.map((part) => ({
    ...part,
    perform(lane) {
      const earlier = part.needs.map((id) => ({ title: `The report of ${id}`, text: reports.get(id)?.text ?? '' }));
      return buildPart(lane, job, { part, guarded, brief: [...jobBrief(job), ...earlier] }, alone);
    },
  }));
  for (const chore of chores) {
    const batches = await batchesOf(run, job.work.head, chore);
    const batchTasks = batches.map((batch, index) => ({
      id: `${chore.id}.${index + 1}`,
      paths: [],
      needs: chore.needs,
      perform: (lane: Lane) => workBatch(lane, chore, batch),
    }));
    const needs = [...chore.needs, ...batchTasks.map(({ id }) => id)];
    const perform = async (lane: Lane) => recordItems(lane, chore, await withNewFiles(lane, chore, batches.flat()));
    tasks.push(...batchTasks, { ...choreTask(chore), needs, perform });
  }

  await schedule(run, job.work, tasks, {
    async perform(task, lane) {
      const failed = task.needs.find((id) => reports.get(id)?.passed === false);
      const report = failed
        ? { passed: false, text: `Not started, since ${failed} failed.` }
        : await task.perform(lane);
      if (report) reports.set(task.id, report);
    },
  });
  return reports;
}
