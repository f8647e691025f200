import type { Section } from '../../contracts/brief.ts';
import type { TaskResult } from '../../contracts/results.ts';
import type { Part } from './rules.ts';
import { describeCheck } from '../../proof/describe.ts';
import { listSome } from '../../lib/format.ts';
import { recordWriting, requestsOf } from '../shared/call.ts';
import type { Lane } from '../shared/schedule.ts';
import { advance } from '../shared/work.ts';
import { testChangesBrief, write } from '../shared/write.ts';
import { type Job, oldProgramOf } from './job.ts';

export interface Assignment {
  part: Part;
  brief: Section[];
  guarded: string[];
}

export interface PartReport {
  passed: boolean;
  text: string;
}

/** One writer's attempt: its result, or why it has none. */
type Attempt = (brief: Section[]) => Promise<TaskResult<'part'> | { stopped: string; needsMore?: boolean }>;

/** A builder that fails or is blocked is reported to the brain, and no person is asked. */
const byBuilder =
  ({ run, fork }: Lane, deny: string[], model: string | undefined, job: Job): Attempt =>
  async (brief) => {
    const role = 'brain-builder';
    const { head: commit, allow, packages, worktree } = fork;
    const input = {
      role,
      task: 'part' as const,
      model,
      commit,
      paths: { allow, deny },
      packages,
      worktree,
      oldProgram: oldProgramOf(job),
    };
    const reply = await run.step(run.next(role), 'agent', { ...input, brief: [...brief, testChangesBrief(fork)] });
    recordWriting(fork, role, reply);
    await advance(run, fork, reply.snapshot?.commit ?? commit);
    if (reply.status === 'done') return reply.result as TaskResult<'part'>;
    if (reply.status === 'failed') return { stopped: reply.reason };
    const requests = requestsOf(reply.blocked);
    return { stopped: [reply.blocked.reason, ...requests].join('\n'), needsMore: requests.length > 0 };
  };

const byBrain =
  ({ run, fork }: Lane, deny: string[], job: Job): Attempt =>
  (brief) =>
    write(run, fork, {
      role: 'brain',
      task: 'part',
      model: job.input.brainModel,
      paths: { allow: fork.allow, deny },
      brief,
      oldProgram: oldProgramOf(job),
    });

async function attemptInTurn(lane: Lane, { part, brief }: Assignment, attempts: Attempt[]): Promise<PartReport> {
  const { run, fork } = lane;
  const task = [
    ...brief,
    { title: `Your part, ${part.id}`, text: `${part.goal}\n\nIts check: ${part.check}` },
    ...lane.redo,
  ];
  let failure = '';
  for (const attempt of attempts) {
    const known = fork.notes.length;
    const earlier = [
      { title: 'What is already written of it', diff: { from: fork.base, to: fork.head } },
      { title: 'Why the last attempt failed', text: failure },
    ];
    const result = await attempt(failure ? [...task, ...earlier] : task);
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

/** Builds one part until its check passes: a builder twice, then on Opus, then the brain. */
export function buildPart(lane: Lane, job: Job, assignment: Assignment, alone: boolean): Promise<PartReport> {
  const { guarded } = assignment;
  const models = [undefined, undefined, ...(job.hasOpus ? ['opus'] : [])];
  const builders = alone ? [] : models.map((model) => byBuilder(lane, guarded, model, job));
  return attemptInTurn(lane, assignment, [...builders, byBrain(lane, guarded, job)]);
}
