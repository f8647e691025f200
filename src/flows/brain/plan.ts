import { renderArtifact } from '../../artifacts/artifact.ts';
import type { Section } from '../../contracts/brief.ts';
import type { TaskResult } from '../../contracts/results.ts';
import type { Run } from '../../engine/flow.ts';
import type { Gate } from '../../engine/gate.ts';
import { listSome, oneLine, plural } from '../../lib/format.ts';
import { bullets, fenced, table } from '../../lib/markdown.ts';
import { callAgent, fileOfTest } from '../shared/call.ts';
import { describeTerms, listCell, PACKAGES, TEST_CHANGES } from '../shared/plan.ts';
import { gateOn, grant, union } from '../shared/work.ts';
import { guardedFiles, olderThanJob, PASSES_ALREADY, setDone } from './done.ts';
import { askAdvisor, type Job, jobBrief } from './job.ts';
import { portProblemsIn } from './port.ts';
import { isOneChain } from './rules.ts';

const PLAN = 'PLAN.md';
const CONTRACT = 'CONTRACT.md';
const MOST_PARTS_SHOWN = 12;

/** A plan that was recorded by 0.1.0 has no scaffold. */
export type Drafted = Omit<TaskResult<'brain-plan'>, 'scaffold'> &
  Partial<Pick<TaskResult<'brain-replan'>, 'scaffold' | 'disputes'>> & { done?: string };

export interface RoundPlan extends Drafted {
  /** The done check's files, which no writer may change. */
  guarded: string[];
}

const builderOf = ({ parts }: Drafted) => (isOneChain(parts) ? 'the brain' : 'a builder');

function planDocument(job: Job, plan: Drafted): string {
  const { parts, chores } = plan;
  return renderArtifact({
    head: { phase: 'brain', round: job.round },
    what: plan.summary,
    decision: `${plural(parts.length, 'part')}, ${plural(chores.length, 'chore')}`,
    next: 'the team builds it',
    body: {
      'Done Command': fenced(plan.done ?? job.done ?? ''),
      Port: bullets(Object.entries(plan.port ?? job.port ?? {}).map(([key, value]) => `${key}: ${String(value)}`)),
      Scaffold: bullets(plan.scaffold?.map(({ path }) => path) ?? []),
      Parts: table(
        ['Part', 'By', 'Goal', 'Owns', 'Needs', 'Check'],
        parts.map(({ id, goal, paths, needs, check }) => [
          id,
          builderOf(plan),
          goal,
          listCell(paths),
          listCell(needs),
          check,
        ]),
      ),
      Chores: table(
        ['Chore', 'Instructions', 'Items', 'Output', 'Needs'],
        chores.map(({ id, instructions, items, files, output, needs }) => [
          id,
          instructions,
          listSome(union(files ? [files] : [], items)),
          output,
          listCell(needs),
        ]),
      ),
      [TEST_CHANGES]: bullets(plan.test_changes),
      [PACKAGES]: bullets(plan.packages),
    },
  });
}

/** Naming a file of the done check is a request to change it. A glob that merely covers one is not. */
function requestedOf({ parts, chores, scaffold = [], test_changes: tests, guarded }: RoundPlan): string[] {
  const named = [
    ...parts.flatMap(({ paths }) => paths),
    ...chores.map(({ output }) => output),
    ...scaffold.map(({ path }) => path),
  ];
  return guarded.filter((file) => named.includes(file) || tests.some((test) => fileOfTest(test) === file));
}

function planGate({ work, round }: Job, plan: RoundPlan, notes: string[], isRedone: boolean): Gate {
  const paths = union(...plan.parts.map((part) => part.paths));
  const { attention: terms } = describeTerms({
    paths,
    testChanges: plan.test_changes.filter((test) => !work.mayChangeTests.includes(test)),
    packages: plan.packages.filter((name) => !work.packages.includes(name)),
  });
  const requested = requestedOf(plan);
  const attention = [
    ...notes,
    ...(requested.length > 0 ? [`May change these files of the done check itself: ${requested.join(', ')}`] : []),
    ...terms,
  ];
  const isClear = attention.length === 0 && plan.questions.length === 0 && !isRedone;
  return {
    id: 'plan',
    title: round === 1 ? "The brain's plan" : `The brain's plan for round ${round}`,
    decided: [
      plan.summary,
      ...plan.parts
        .slice(0, MOST_PARTS_SHOWN)
        .map(({ id, goal }) => `${id}, by ${builderOf(plan)}: ${oneLine(goal, 100)}`),
      ...plan.chores.map(({ id, instructions }) => `${id}, by workers: ${oneLine(instructions, 100)}`),
      ...(plan.parts.length > 0 ? [`May write: ${paths.join(', ')}`] : []),
      `Protected, as the done check: ${listSome(plan.guarded) || 'no file'}`,
    ],
    attention,
    questions: plan.questions.map((text, index) => ({ id: `Q${index + 1}`, text })),
    artifacts: [PLAN, CONTRACT],
    choices: { approve: 'build it', changes: 'have the brain plan again, with your advice' },
    continues: isClear ? 'the plan asks for nothing that needs a yes' : undefined,
  };
}

export async function draft(run: Run, job: Job, brief: Section[]): Promise<Drafted> {
  const { input, work, round, done, history, reports } = job;
  const { result } = await callAgent(run, {
    role: 'brain',
    task: round > 1 ? 'brain-replan' : done ? 'brain-plan' : 'brain-propose',
    model: input.brainModel,
    commit: work.head,
    brief: [
      ...jobBrief(job),
      { title: 'Files', filesAt: work.head },
      { title: 'Rounds so far', text: history.join('\n') },
      { title: 'What the team reported in the last round', text: reports.join('\n\n') },
      ...brief,
    ],
  });

  const old = await olderThanJob(run, job, result.test_changes.map(fileOfTest));
  const testChanges = result.test_changes.filter((test) => old.includes(fileOfTest(test)));
  return { ...result, test_changes: testChanges, contract: result.contract.trim() || job.contract };
}

/** What a person must know of a done command that the brain proposes. It has run only in the sandbox so far. */
async function aboutProposal(run: Run, job: Job, { done: command, port }: Drafted): Promise<string[]> {
  if (!command) return [];
  const { passed } = await run.step(run.next('done'), 'command', { commit: job.work.head, command });
  job.passedBefore = passed;
  return [`The brain proposes this done command: ${command}`, ...(passed && !port ? [PASSES_ALREADY] : [])];
}

/** Warns of each existing file that a chore's output would overwrite. */
async function aboutOutputs(run: Run, { work }: Job, { chores }: Drafted): Promise<string[]> {
  const globs = chores.flatMap(({ output }) => output ?? []).filter((path) => !work.allow.includes(path));
  const existing = await run.step(run.next('files'), 'files', { commit: work.base, globs });
  return existing.length > 0 ? [`The workers' results would replace ${existing.join(', ')}`] : [];
}

const asRevision = (job: Job, plan: Drafted, text = planDocument(job, plan)): Section[] => [
  { title: 'Your last draft, to revise', text },
  { title: 'Its contract', text: plan.contract === job.contract ? '' : plan.contract },
];

/** Gets a person's approval of a drafted plan, but only if it asks for something that needs one. */
export async function approvePlan(run: Run, job: Job, first: Drafted, evidence: Section[]): Promise<RoundPlan> {
  const { work } = job;
  let drafted = first;
  if (job.round === 1) {
    const advice = await askAdvisor(run, job, 'The approach is about to be fixed.', asRevision(job, drafted));
    if (advice.length > 0) drafted = await draft(run, job, [...evidence, ...asRevision(job, drafted), ...advice]);
  }
  let portProblems = await portProblemsIn(run, job, drafted);
  if (portProblems.length > 0) {
    const problem = { title: 'What is wrong with its port', text: portProblems.join('\n') };
    drafted = await draft(run, job, [...evidence, ...asRevision(job, drafted), problem]);
    portProblems = await portProblemsIn(run, job, drafted);
  }
  for (let isRedone = false; ; isRedone = true) {
    if (isRedone) portProblems = await portProblemsIn(run, job, drafted);
    const doneFiles = union(job.doneFiles, drafted.done_files);
    const plan = { ...drafted, guarded: await guardedFiles(run, job, drafted.done ?? job.done ?? '', doneFiles) };
    const notes = [...portProblems, ...(await aboutProposal(run, job, plan)), ...(await aboutOutputs(run, job, plan))];
    if (job.round === 1 && job.passedBefore && first.port && !plan.port && !plan.done) notes.push(PASSES_ALREADY);
    const texts = { [PLAN]: planDocument(job, plan), [CONTRACT]: `${plan.contract.trim() || 'No parts connect.'}\n` };
    await run.step(run.next('artifacts'), 'artifacts', { texts });

    const gate = planGate(job, plan, notes, isRedone);
    const { choice, text, answers = {}, edits } = await gateOn(run, work, gate);
    plan.contract = edits[CONTRACT] ?? plan.contract;
    const said = [
      ...(gate.questions ?? []).flatMap(({ id, text: asked }) =>
        answers[id]?.trim() ? `${asked} — ${answers[id]}` : [],
      ),
      ...(choice === 'changes' && text ? [text] : []),
    ];
    job.told.push(...said);
    if (said.length > 0 || edits[PLAN]) {
      const edited = edits[PLAN] ? [{ say: 'The person edited your draft. Give the plan as they have it.' }] : [];
      drafted = await draft(run, job, [...evidence, ...asRevision(job, plan, edits[PLAN]), ...edited]);
      continue;
    }

    Object.assign(job, { contract: plan.contract, doneFiles, released: union(job.released, requestedOf(plan)) });
    grant(work, {
      paths: [...plan.parts.flatMap(({ paths }) => paths), ...(plan.scaffold ?? []).map(({ path }) => path)],
      testChanges: plan.test_changes,
      packages: plan.packages,
    });
    // A port that the done command does not test would be called replaced on no evidence.
    if (plan.port && portProblems.length === 0) job.port = plan.port;
    if (plan.done) setDone(job, plan.done);
    return { ...plan, guarded: plan.guarded.filter((file) => !job.released.includes(file)) };
  }
}
