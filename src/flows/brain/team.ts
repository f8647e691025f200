import type { Section } from '../../contracts/brief.ts';
import type { TaskResult } from '../../contracts/results.ts';
import type { Run } from '../../engine/flow.ts';
import { listSome } from '../../lib/format.ts';
import { describeCheck } from '../../proof/describe.ts';
import type { AgentInput } from '../../steps/agent/types.ts';
import { recordWriting, requestsOf } from '../shared/call.ts';
import { type Lane, schedule } from '../shared/schedule.ts';
import { type PlannedTask, wavesOf } from '../shared/tasks.ts';
import { advance, union } from '../shared/work.ts';
import { testChangesBrief, write } from '../shared/write.ts';
import { batchesOf, recordItems, withNewFiles, workBatch } from './chores.ts';
import { type Job, jobBrief, oldProgramOf } from './job.ts';
import type { RoundPlan } from './plan.ts';
import type { Part } from './results.ts';
import { choreTask, isOneChain } from './rules.ts';

export interface PartReport {
  passed: boolean;
  text: string;
}

/** One writer's attempt: its result, or why it has none. */
type Attempt = TaskResult<'part'> | { stopped: string; needsMore?: boolean };
type Writer = Pick<AgentInput, 'role' | 'model' | 'paths' | 'brief' | 'oldProgram'>;

/** A builder that fails or is blocked is reported to the brain, and no person is asked. */
async function byBuilder({ run, fork }: Lane, { role, model, paths, brief, oldProgram }: Writer): Promise<Attempt> {
  const { head: commit, packages, worktree } = fork;
  const input = { role, task: 'part' as const, model, commit, paths, packages, worktree, oldProgram };
  const reply = await run.step(run.next(role), 'agent', { ...input, brief: [...brief, testChangesBrief(fork)] });
  recordWriting(fork, role, reply);
  await advance(run, fork, reply.snapshot?.commit ?? commit);
  if (reply.status === 'done') return reply.result as TaskResult<'part'>;
  if (reply.status === 'failed') return { stopped: reply.reason };
  const requests = requestsOf(reply.blocked);
  return { stopped: [reply.blocked.reason, ...requests].join('\n'), needsMore: requests.length > 0 };
}

const byBrain = ({ run, fork }: Lane, { role, ...rest }: Writer): Promise<Attempt> =>
  write(run, fork, { role, task: 'part', ...rest });

/** Builds one part until its check passes: a builder twice, then on Opus, then the brain. */
async function buildPart(lane: Lane, job: Job, plan: RoundPlan, part: Part, reports: Section[]): Promise<PartReport> {
  const { run, fork } = lane;
  const own = { title: `Your part, ${part.id}`, text: `${part.goal}\n\nIts check: ${part.check}` };
  const task = [...jobBrief(job), ...reports, own, ...lane.redo];
  const models = isOneChain(plan.parts) ? [] : [undefined, undefined, ...(job.hasOpus ? ['opus'] : [])];
  const writers = [
    ...models.map((model) => ({ attempt: byBuilder, role: 'brain-builder', model })),
    { attempt: byBrain, role: 'brain', model: job.input.brainModel },
  ];
  let failure = '';
  for (const { attempt, role, model } of writers) {
    const known = fork.notes.length;
    const earlier = [
      { title: 'What is already written of it', diff: { from: fork.base, to: fork.head } },
      { title: 'Why the last attempt failed', text: failure },
    ];
    const [paths, brief] = [{ allow: fork.allow, deny: plan.guarded }, failure ? [...task, ...earlier] : task];
    const result = await attempt(lane, { role, model, paths, brief, oldProgram: oldProgramOf(job) });
    const strays = fork.notes.slice(known);
    if ('stopped' in result) {
      failure = [result.stopped, ...strays].join('\n');
      // Another model would lack the same path or package. The next plan can give it.
      if (result.needsMore) break;
      continue;
    }
    const check = await run.step(run.next('check'), 'command', { commit: fork.head, command: part.check });
    const said = [result.summary, result.unfinished && `Unfinished: ${result.unfinished}`, ...strays].filter(Boolean);
    if (check.passed)
      return { passed: true, text: [...said, `Changed: ${listSome(fork.touched) || 'nothing'}`].join('\n') };
    failure = [...said, describeCheck(check), check.output].join('\n');
  }
  return { passed: false, text: failure };
}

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
  const { chores } = plan;
  const reports = new Map<string, PartReport>();

  // The parts stay separate if a chore must run between them.
  const isBuiltAsOne =
    isOneChain(plan.parts) && plan.parts.length > 1 && chores.every(({ needs }) => needs.length === 0);
  const parts = isBuiltAsOne ? [asOnePart(wavesOf(plan.parts).flat())] : plan.parts;

  const tasks: TeamTask[] = parts.map((part) => ({
    ...part,
    perform(lane) {
      const earlier = part.needs.map((id) => ({ title: `The report of ${id}`, text: reports.get(id)?.text ?? '' }));
      return buildPart(lane, job, plan, part, earlier);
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
