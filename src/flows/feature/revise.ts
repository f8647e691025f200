import { listSome, plural } from '../../rules/format.ts';
import { fenced, sections } from '../../rules/markdown.ts';
import { placeOf, type Risk, type Row, toRows } from '../../rules/rows.ts';
import type { Outcome, Run } from '../run.ts';
import { advance, gateOn, takePersonsEdits, union } from '../shared/work.ts';
import { measureDiff } from './diff.ts';
import type { Feature } from './feature.ts';
import { conclude, finish } from './finish.ts';
import { passGate } from './gate.ts';
import { fixPass } from './review-loop.ts';

export interface Remark extends Risk {
  /** The review thread that gets a reply once it is dealt with. */
  thread?: string;
  /** Someone outside the project wrote in it, so it is left alone unless the person picks it. */
  outsider?: boolean;
}

export interface ReviseInput {
  /** What the finished run carried. */
  feature: Feature;
  /** What the person wants changed. */
  request?: string;
  /** Remarks from elsewhere, such as a pull request's threads, for the person to pick from. */
  remarks?: Remark[];
  /** The remote branch's last commit, where colleagues have pushed to it. */
  theirs?: string;
  /** A newer commit of the base branch, which the change is to be proven against. */
  onto?: string;
  /** The open pull request, which gets the result after a yes. */
  pull?: { number: number; url: string };
}

const REMARKS_FILE = '_remarks.md';

/** Brings a commit into the branch. Nobody's commits are rewritten, and a conflict is a person's to resolve. */
async function mergeIn(run: Run, { work }: Feature, commit: string, what: string): Promise<void> {
  for (;;) {
    const merged = await run.step(run.next('merge'), 'merge-in', { onto: work.head, commit, message: `Merge ${what}` });
    if ('commit' in merged) {
      await advance(run, work, merged.commit);
      work.ownsHead &&= merged.commit !== commit;
      return;
    }
    await gateOn(run, work, {
      id: 'conflict',
      title: `The branch conflicts with ${what}`,
      attention: [
        `In ${listSome(merged.conflicts)}`,
        `Resolve it: git switch ${merged.branch} && git merge ${commit.slice(0, 12)}, then commit and switch back.`,
      ],
      choices: { approve: 'try again, after your merge' },
    });
  }
}

async function catchUp(run: Run, feature: Feature, { theirs, onto }: Omit<ReviseInput, 'feature'>): Promise<void> {
  const { work } = feature;
  if (theirs) await mergeIn(run, feature, theirs, 'the commits on the remote branch');
  if (onto) {
    await mergeIn(run, feature, onto, 'the base branch');
    work.base = feature.reviewBase = onto;
  }
  // All that the change holds now was proven before, or is a colleague's.
  const changes = await measureDiff(run, feature);
  work.allow = union(
    work.allow,
    changes.flatMap(({ path, from }) => (from ? [from, path] : path)),
  );
}

async function pickRemarks(
  run: Run,
  feature: Feature,
  remarks: Remark[],
): Promise<{ picked: (Remark & Row)[]; feedback?: string }> {
  if (remarks.length === 0) return { picked: [] };
  const rows = toRows(remarks, 'P').map((row): Remark & Row => ({
    ...row,
    recommended: row.outsider ? 'accept' : 'mitigate',
    options: ['mitigate', 'accept'],
  }));
  const inFull = sections(
    Object.fromEntries(rows.map((row) => [`${row.id} ${placeOf(row)}`.trim(), fenced(row.description)])),
  );
  await run.step('remarks', 'artifacts', { texts: { [REMARKS_FILE]: inFull } });
  const { chosen, feedback } = await passGate(run, feature, 'documentation', () => ({
    id: 'revise',
    title: 'What should be revised?',
    rows,
    artifacts: [REMARKS_FILE],
    next: 'a fix pass',
    choices: {
      approve: 'fix the rows marked Mitigate now, and leave the others',
      changes: 'the same, with your advice',
      skip: undefined,
    },
    clear: false,
  }));
  return { picked: rows.filter(({ id }) => chosen[id] === 'mitigate'), feedback };
}

async function offerPush(run: Run, { work }: Feature, url: string, from: string, replies: number): Promise<string[]> {
  const { choice } = await run.gate({
    id: 'push',
    title: 'Push the revision?',
    decided: [url],
    checks: work.proof?.checks,
    diff: work.proof && { from, to: work.head, tree: work.proof.tree },
    choices: {
      approve: `push${replies > 0 ? `, and reply in ${plural(replies, 'thread')}` : ''}`,
      skip: 'not now; "kairos pr" does it later',
    },
  });
  return choice === 'approve'
    ? run.step('send', 'send-pull', { commit: work.head })
    : [`Not pushed. To push it: kairos pr ${run.id}`];
}

/** `kairos revise`: reopens a finished run, and proves and reviews it again. */
export async function reviseFlow(run: Run, input: ReviseInput): Promise<Outcome> {
  const { feature, remarks = [], theirs, onto, pull } = input;
  const { work } = feature;
  const phase = run.scope('revision');
  const sealed = work.head;
  const onlyCatchesUp = onto && !theirs && !input.request && !pull;
  if (!onlyCatchesUp) await phase.step('setup', 'setup', { roles: [feature.implementer ?? 'implementer-coder'] });
  Object.assign(feature, { autoFixesUsed: 0, loops: [], reviewed: undefined });
  work.notes = [];
  const edited = await takePersonsEdits(phase, work);
  if (theirs || onto) await catchUp(phase, feature, input);
  // The change itself is the one that was reviewed. Only its proof is out of date.
  if (onlyCatchesUp && edited.length === 0) feature.reviewed = work.head;

  const { picked, feedback } = await pickRemarks(phase, feature, remarks);
  const request = [input.request, feedback].filter(Boolean).join('\n\n');
  let threads: string[] = [];
  if (request || picked.length > 0) {
    work.allow = union(
      work.allow,
      feature.facts.written,
      picked.flatMap(({ file }) => file ?? []),
    );
    if (await fixPass(phase, feature, picked, request)) threads = picked.flatMap(({ thread }) => thread ?? []);
    if (request) feature.input.request += `\n\nAnd then: ${request}`;
  }
  if (!pull) return finish(run, feature);
  if (work.head === sealed) {
    const why = remarks.length === 0 && !request ? [`${pull.url} has no unresolved thread and no failed job.`] : [];
    const result = work.proof?.state === 'passed' ? 'verified' : 'unverified';
    return conclude(phase, feature, { result, lines: ['Nothing was changed.', ...why, ...work.notes] });
  }
  if (threads.length > 0) await phase.step('replies', 'owe-replies', { number: pull.number, threads });
  const outcome = await finish(run, feature);
  const pushed = await offerPush(run.scope('push'), feature, pull.url, sealed, threads.length);
  return { ...outcome, lines: [...outcome.lines, ...pushed] };
}
