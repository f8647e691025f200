import type { Section } from '../../contracts/brief.ts';
import type { CheckResult } from '../../engine/evidence.ts';
import type { Outcome, Run } from '../../engine/flow.ts';
import { plural } from '../../lib/format.ts';
import { describeCheck } from '../../proof/describe.ts';
import { settleBaseline, startBaseline } from '../shared/baseline.ts';
import { closeGaps } from '../shared/gaps.ts';
import { checkSection, isSound, problemsBrief, proveUntilSound, proveWork } from '../shared/prove.ts';
import { reviseBy } from '../shared/revision.ts';
import { accountForWork, seal } from '../shared/seal.ts';
import { newWork, recordProof, resetNotes, takePersonsEdits, type Work } from '../shared/work.ts';
import { runDone } from './done.ts';
import { askAdvisor, type BrainInput, type CarriedJob, type Job, jobBrief, reportGoal } from './job.ts';
import { askAboutDeletions, type CheckerReport, checkJob } from './judge.ts';
import { oldCodeStillRuns, portLines } from './port.ts';
import { goalLoop, runFirstRound, runRound, type Setback } from './rounds.ts';

const ROLES = ['brain', 'brain-builder', 'brain-worker', 'brain-checker'];

function newJob({ base, done }: BrainInput): CarriedJob {
  const nothingYet = { doneFiles: [], released: [], deletable: [], history: [], reports: [], told: [] };
  return { work: newWork(base), done, contract: '', round: 0, lastRound: 0, ...nothingYet };
}

/** A job often starts from a failing suite, so a person is asked about the base only once the work fails as well. */
async function settleOldFailures(run: Run, work: Work): Promise<void> {
  const baseline = startBaseline(run, work);
  if ((await baseline).state !== 'failing') return;
  await settleBaseline(run, work, baseline);
  if (work.waivedFailures.length > 0) await proveWork(run, work, 'full');
}

/** The done command counts as the tests of a project that has no others. */
async function sealJob(
  run: Run,
  job: Job,
  done: CheckResult,
  { summary, remarks, compared }: CheckerReport,
): Promise<Outcome> {
  const { work } = job;
  if (work.proof) {
    const { checks, notes, state } = work.proof;
    const others = checks.filter(({ command }) => command !== done.command);
    // The first note of an unverified proof says why no test ran.
    const kept = state === 'passed' ? notes : notes.slice(1);
    const own = checks.find(({ command }) => command === done.command) ?? done;
    const all = [{ ...own, ...(job.passedBefore && { passedBefore: true }) }, ...others];
    recordProof(work, { ...work.proof, state: 'passed', checks: all, notes: kept }, work.proof.commit);
  }
  await reportGoal(run, job);
  const outcome = await seal(run, work);
  const lines = [
    `Done in ${plural(job.round, 'round')}.`,
    ...outcome.lines,
    ...portLines(job, compared),
    `The checker: ${summary}`,
    ...remarks,
    ...(job.overruled ?? []).map((problem) => `Overruled by you: ${problem}`),
  ];
  return { ...outcome, lines };
}

/** Runs further rounds until the done command, the proof and the checker all agree. */
async function finishJob(outer: Run, job: Job, firstTree?: string): Promise<Outcome> {
  const { work } = job;
  const run = outer.scope('judge');
  const goOn = goalLoop(outer, job, firstTree);
  const advised = new Set<string>();
  let settledBase = false;
  for (;;) {
    await takePersonsEdits(run, work);
    const restore = await askAboutDeletions(run, job);
    if (restore.length > 0) {
      await goOn({ summary: 'deleted data must be put back', evidence: restore, tree: work.head });
      continue;
    }
    const done = await runDone(run, job);
    const { commit, tree, sandboxed: _, ...check } = done;
    const answer = (setback: Omit<Setback, 'tree'>) => goOn({ ...setback, tree });
    if (!done.passed) {
      await answer({ summary: describeCheck(done), evidence: [checkSection(done)] });
      continue;
    }
    const stillOld = await oldCodeStillRuns(run, job);
    if (stillOld.length > 0) {
      await answer({ summary: 'the old program is still what runs', evidence: stillOld });
      continue;
    }

    await proveUntilSound(run, work, 'full', async () => {
      if (work.proof?.state === 'failed' && !settledBase) {
        settledBase = true;
        await settleOldFailures(run, work);
      }
      const evidence = problemsBrief(work);
      if (!isSound(work)) await goOn({ summary: 'the proof does not hold', evidence, tree: work.proof?.tree ?? tree });
    });
    const paths = { allow: work.allow, tests: true, deny: job.guarded };
    // What the builder adds is proven in the next turn of this loop.
    await closeGaps(run.scope('gaps'), work, { role: 'brain-builder', paths, brief: jobBrief(job) }, async () => {});
    if (work.head !== commit) continue;

    const report = await checkJob(run, job, done);
    const { problems } = report;
    if (problems.length > 0) {
      const evidence = [
        {
          title: "Problems from the checker, or from the engine's rerun of its cases",
          text: problems.map(({ text }, index) => `${index + 1}. ${text}`).join('\n'),
        },
        { title: 'Its lesser findings, to fix in the same round', text: report.remarks.join('\n') },
      ];
      const summary = `the checker found ${plural(problems.length, 'problem')}`;
      if ((await answer({ summary, evidence, problems, isOpinion: true })) || report.isRerun) continue;
    } else if (!advised.has(tree)) {
      advised.add(tree);
      const evidence = await askAdvisor(run, job, 'The job is about to be called done.', [
        { title: 'Changed files', text: work.touched.join('\n') },
        { title: "The checker's report", text: [report.summary, ...report.remarks].join('\n') },
      ]);
      if (evidence.length > 0) await answer({ summary: 'the advisor has concerns', evidence, isOpinion: true });
    }
    // The parts of a plan list the files that they write. A folder or a pattern only says where they may.
    const promised = work.allow.filter((path) => !/\*|\/$/.test(path));
    await accountForWork(run, work, promised);
    if (work.head === commit) return sealJob(outer.scope('final'), job, check, report);
  }
}

async function reopenJob(run: Run, job: Job, asked: Section[]): Promise<Outcome> {
  job.told.push(...asked.flatMap((section) => ('person' in section ? section.person : [])));
  const reopened = { say: 'The job was done, and is reopened. Plan only what this asks for:' };
  if (asked.length > 0) await runRound(run, job, [reopened, ...asked]);
  return finishJob(run, job);
}

/** `kairos brain`: rounds of planning and building, for a new job or for the revision of a finished one. */
export async function brainFlow(run: Run, input: BrainInput): Promise<Outcome> {
  const start = run.scope('start');
  const { notes, routes } = await start.step('setup', 'setup', { roles: ROLES });
  const hasOpus = ['brain', 'brain-builder'].some((role) => (routes[role]?.provider ?? 'claude') === 'claude');
  const job: Job = { ...structuredClone(input.carried ?? newJob(input)), input, hasOpus };
  job.lastRound = job.round + input.maxRounds;
  resetNotes(job.work, notes);
  await reportGoal(start, job);
  const outcome = input.revision
    ? await reviseBy(run, job.work, input.revision, (asked) => reopenJob(run, job, asked))
    : await finishJob(run, job, await runFirstRound(run, start, job));
  const { input: _, ...carried } = job;
  return { ...outcome, carried };
}
