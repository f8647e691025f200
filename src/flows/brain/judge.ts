import type { CheckResult } from '../../engine/evidence.ts';
import type { Section } from '../../contracts/brief.ts';
import { renderArtifact } from '../../artifacts/artifact.ts';
import { isData } from './rules.ts';
import { describeCheck } from '../../proof/describe.ts';
import { listSome, plural } from '../../lib/format.ts';
import { bullets, table } from '../../lib/markdown.ts';
import { isSerious, placeOf } from '../../engine/rows.ts';
import type { Run } from '../../engine/flow.ts';
import { callAgent } from '../shared/call.ts';
import { gateOn, union } from '../shared/work.ts';
import { type Job, jobBrief } from './job.ts';

export interface CheckerReport {
  summary: string;
  /** What keeps the job from being done. */
  problems: string[];
  /** The rest, for the person. */
  remarks: string[];
}

/** Has a checker, who wrote none of it, review the work against the job and try its cases. */
export async function checkJob(run: Run, job: Job, done: CheckResult): Promise<CheckerReport> {
  const { base, head, proof } = job.work;
  const { result } = await callAgent(run, {
    role: 'brain-checker',
    task: 'check-job',
    commit: head,
    brief: [
      ...jobBrief(job),
      { title: 'What the engine ran', text: [done, ...(proof?.checks ?? [])].map(describeCheck).join('\n') },
      { title: 'Files of the done check that were allowed to change', text: job.released.join('\n') },
      { title: 'The change', diff: { from: base, to: head } },
    ],
  });
  const { summary, cases, findings } = result;
  const describe = (finding: (typeof findings)[number]) =>
    `${placeOf(finding)} (${finding.impact}): ${finding.description} Fix: ${finding.fix}`;
  const problems = [
    ...cases.flatMap(({ tried, saw, holds }) => (holds ? [] : `Tried ${tried}, and saw: ${saw}`)),
    ...findings.filter(isSerious).map(describe),
  ];
  const document = renderArtifact({
    head: { phase: 'brain-checker', status: problems.length > 0 ? 'NEEDS_FIXES' : 'READY', round: job.round },
    what: summary,
    decision: `${plural(cases.length, 'case')} tried, ${plural(problems.length, 'problem')}`,
    next: problems.length > 0 ? 'the brain plans again' : 'the receipt',
    body: {
      Cases: table(
        ['Tried', 'Saw', 'Holds'],
        cases.map(({ tried, saw, holds }) => [tried, saw, holds ? 'yes' : 'no']),
      ),
      Findings: bullets(findings.map(describe)),
    },
  });
  await run.step(run.next('artifacts'), 'artifacts', { texts: { 'CHECK.md': document } });
  return { summary, problems, remarks: findings.filter((finding) => !isSerious(finding)).map(describe) };
}

/** Asks about data that the work has deleted, before anything runs on it. Gives the brain's brief if they refuse. */
export async function askAboutDeletions(run: Run, job: Job): Promise<Section[]> {
  const { work } = job;
  const changes = await run.step(run.next('changes'), 'changes', { from: work.base, to: work.head });
  const deleted = changes.flatMap(({ path, status }) =>
    status === 'deleted' && isData(path) && !job.deletable.includes(path) ? path : [],
  );
  if (deleted.length === 0) return [];
  const { choice, text } = await gateOn(run, work, {
    id: 'deletion',
    title: 'The work deletes what may be data',
    attention: [`Deleted on the run's branch, and not in your checkout: ${listSome(deleted, 20)}`],
    choices: { approve: 'let them go', skip: 'have them put back', changes: 'have them put back, with your advice' },
  });
  if (choice === 'approve') {
    job.deletable = union(job.deletable, deleted);
    return [];
  }
  if (text) job.told.push(text);
  return [
    { say: `The person refused these deletions. Restore each file with: git show ${work.base}:<path> > <path>` },
    { title: 'To restore', text: deleted.join('\n') },
  ];
}
