import type { CheckResult } from '../../engine/evidence.ts';
import type { Section } from '../../contracts/brief.ts';
import { renderArtifact } from '../../artifacts/artifact.ts';
import { isData } from './rules.ts';
import { describeCheck } from '../../proof/describe.ts';
import { describeGap } from '../../proof/gaps/describe.ts';
import { listSome, oneLine, plural } from '../../lib/format.ts';
import { bullets, fenced, table } from '../../lib/markdown.ts';
import { isSerious, placeOf } from '../../engine/rows.ts';
import type { Run } from '../../engine/flow.ts';
import { callAgent } from '../shared/call.ts';
import { gateOn, union } from '../shared/work.ts';
import { type Job, jobBrief, oldProgramOf } from './job.ts';
import { compareCases, describeDifference } from './port.ts';
import type { Compared } from './steps/port.ts';

export interface Problem {
  text: string;
  /** The case on which the two programs of a port differ, if that is the problem. */
  comparison?: string;
}

const differences = (compared: Compared[]): Problem[] =>
  compared.flatMap((each) =>
    each.state === 'differs' ? { text: describeDifference(each), comparison: each.text } : [],
  );

export interface CheckerReport {
  summary: string;
  /** What keeps the job from being done. */
  problems: Problem[];
  /** The rest, for the person. */
  remarks: string[];
  /** For a port: how the two programs compared on all the checker's cases. */
  compared: Compared[];
  /** Whether the engine only ran the earlier cases again, and the checker has not seen this commit. */
  isRerun?: boolean;
}

/** Has a checker, who wrote none of it, review the work against the job and try its cases. */
export async function checkJob(run: Run, job: Job, done: CheckResult): Promise<CheckerReport> {
  const { base, head, proof } = job.work;
  // The checker is not paid again while its earlier cases still differ.
  const earlier = await compareCases(run, job, job.comparisons ?? []);
  const standing = differences(earlier);
  if (standing.length > 0)
    return {
      summary: 'Its earlier cases still differ.',
      problems: standing,
      remarks: [],
      compared: earlier,
      isRerun: true,
    };

  const { result } = await callAgent(run, {
    role: 'brain-checker',
    task: 'check-job',
    commit: head,
    oldProgram: oldProgramOf(job),
    brief: [
      ...jobBrief(job),
      { title: 'What the engine ran', text: [done, ...(proof?.checks ?? [])].map(describeCheck).join('\n') },
      { title: 'Gaps in the tests', text: (proof?.gaps ?? []).map(describeGap).join('\n') },
      { title: 'Files of the done check that were allowed to change', text: job.released.join('\n') },
      {
        title: "The team's rounds",
        text: job.history.filter((line) => !job.checkerHistory?.includes(line)).join('\n'),
      },
      { title: 'Your earlier checks of this job', text: job.checkerHistory?.join('\n') ?? '' },
      {
        title: 'Your earlier comparisons, which the engine has just run again',
        text: earlier.map(({ text, state }) => `${state}: ${text}`).join('\n'),
      },
      { title: 'The change', diff: { from: base, to: head } },
    ],
  });
  const { summary, cases, findings } = result;
  const added = union(result.comparisons).filter((text) => !job.comparisons?.includes(text));
  const compared = [...earlier, ...(await compareCases(run, job, added))];
  const describe = (finding: (typeof findings)[number]) =>
    `${placeOf(finding)} (${finding.impact}): ${finding.description} Fix: ${finding.fix}`;
  const failures = [
    ...cases.flatMap(({ tried, saw, holds }) => (holds ? [] : `Tried ${tried}, and saw: ${saw}`)),
    ...findings.filter(isSerious).map(describe),
  ];
  const problems = [...differences(compared), ...failures.map((text) => ({ text }))];
  const document = renderArtifact({
    head: { phase: 'brain-checker', status: problems.length > 0 ? 'NEEDS_FIXES' : 'READY', round: job.round },
    what: summary,
    decision: `${plural(cases.length + compared.length, 'case')} tried, ${plural(problems.length, 'problem')}`,
    next: problems.length > 0 ? 'the brain plans again' : 'the receipt',
    body: {
      Cases: table(
        ['Tried', 'Saw', 'Holds'],
        cases.map(({ tried, saw, holds }) => [tried, saw, holds ? 'yes' : 'no']),
      ),
      'Old and new, compared by the engine': compared
        .map((each) => `${each.state}:\n\n${fenced(each.state === 'same' ? each.text : describeDifference(each))}`)
        .join('\n\n'),
      Findings: bullets(findings.map(describe)),
    },
  });
  await run.step(run.next('artifacts'), 'artifacts', { texts: { 'CHECK.md': document } });
  job.comparisons = union(job.comparisons, added);
  job.checkerHistory = [
    ...(job.checkerHistory ?? []),
    `After round ${job.round}: ${summary}`,
    ...cases.map(({ tried, saw, holds }) => `${holds ? 'Held' : 'Failed'}: ${tried} → ${oneLine(saw, 200)}`),
    ...findings.map(describe),
  ];
  return { summary, problems, compared, remarks: findings.filter((finding) => !isSerious(finding)).map(describe) };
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
