import type { Gate } from '../../engine/gate.ts';
import type { Section } from '../../contracts/brief.ts';
import { listSome, plural } from '../../lib/format.ts';
import { fenced, sections } from '../../lib/markdown.ts';
import { dispositionOf, placeOf, type Risk, type Row, toRows } from '../../engine/rows.ts';
import type { Outcome, Run } from '../../engine/flow.ts';
import { advance, gateOn, takePersonsEdits, union, type Work } from './work.ts';

export interface Remark extends Risk {
  /** The review thread that gets a reply once it is dealt with. */
  thread?: string;
  /** Someone outside the project wrote in it, so it is left alone unless the person picks it. */
  outsider?: boolean;
}

/** What a finished run is reopened with. */
export interface Revision {
  /** What the person wants changed. */
  request?: string;
  /** Remarks from elsewhere, such as a pull request's threads, for the person to pick from. */
  remarks?: Remark[];
  /** The remote branch's last commit, where colleagues have pushed to it. */
  theirs?: string;
  /** A newer commit of the base branch, which the change is to be proven against. */
  onto?: string;
  /** Earlier bases whose commits `onto` lacks. The change is moved off them, so that they are not published with it. */
  without?: string[];
  /** The open pull request, which gets the result after a yes. */
  pull?: { number: number; url: string };
}

const REMARKS_FILE = '_remarks.md';

/** Brings a commit into the branch. Nobody's commits are rewritten, and a conflict is a person's to resolve. */
async function mergeIn(run: Run, work: Work, commit: string, what: string, without?: string[]): Promise<void> {
  const resolve = without
    ? `git rebase --onto ${commit.slice(0, 12)} ${work.base.slice(0, 12)}, then`
    : `git merge ${commit.slice(0, 12)}, then commit and`;
  for (;;) {
    const merged = await run.step(run.next('merge'), 'merge-in', {
      onto: work.head,
      commit,
      message: `Merge ${what}`,
      ...(without && { without }),
    });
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
        `Resolve it: git switch ${merged.branch} && ${resolve} switch back.`,
      ],
      choices: { approve: 'try again, after your merge' },
    });
  }
}

export async function mergeNewer(run: Run, work: Work, { theirs, onto, without }: Revision): Promise<void> {
  if (theirs) await mergeIn(run, work, theirs, 'the commits on the remote branch');
  if (onto) await mergeIn(run, work, onto, 'the base branch', without);
  work.base = onto ?? work.base;
}

/** Writes the remarks out in full, and gives the gate at which a person picks from them. */
export async function remarksGate(
  run: Run,
  remarks: Remark[],
): Promise<Omit<Gate, 'rows'> & { rows: (Remark & Row)[] }> {
  const rows = toRows(remarks, 'P').map((row): Remark & Row => ({
    ...row,
    recommended: row.outsider ? 'accept' : 'mitigate',
    options: ['mitigate', 'accept'],
  }));
  const inFull = sections(
    Object.fromEntries(rows.map((row) => [`${row.id} ${placeOf(row)}`.trim(), fenced(row.description)])),
  );
  await run.step('remarks', 'artifacts', { texts: { [REMARKS_FILE]: inFull } });
  return {
    id: 'revise',
    title: 'What should be revised?',
    rows,
    artifacts: [REMARKS_FILE],
    choices: {
      approve: 'fix the rows marked Mitigate now, and leave the others',
      changes: 'the same, with your advice',
    },
    clear: false,
  };
}

export async function offerPush(run: Run, work: Work, url: string, from: string, replies: number): Promise<string[]> {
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

export function unchanged(work: Work, { pull, remarks = [], request }: Revision): Outcome {
  const why = remarks.length === 0 && !request ? [`${pull?.url} has no unresolved thread and no failed job.`] : [];
  const result = work.proof?.state === 'passed' ? 'verified' : 'unverified';
  return { result, lines: ['Nothing was changed.', ...why, ...work.notes] };
}

async function pathsChanged(run: Run, from: string, to: string): Promise<string[]> {
  const changes = await run.step(run.next('changes'), 'changes', { from, to });
  return changes.flatMap(({ path, from: old }) => (old ? [old, path] : path));
}

async function pickRemarks(run: Run, work: Work, { request, remarks = [] }: Revision) {
  if (remarks.length === 0) return { picked: [], words: request ?? '' };
  const gate = await remarksGate(run, remarks);
  const { choice, text, dispositions } = await gateOn(run, work, gate);
  const picked = gate.rows.filter((row) => dispositionOf(row, dispositions) === 'mitigate');
  return { picked, words: [request, choice === 'changes' && text].filter(Boolean).join('\n\n') };
}

/**
 * A revision of a flow that plans its own repairs. `redo` gets what is asked for, which may be nothing, and must end
 * with the work sealed.
 */
export async function reviseBy(
  outer: Run,
  work: Work,
  revision: Revision,
  redo: (asked: Section[]) => Promise<Outcome>,
): Promise<Outcome> {
  const { theirs, onto, pull } = revision;
  const run = outer.scope('revision');
  const sealed = work.head;
  await takePersonsEdits(run, work);
  await mergeNewer(run, work, revision);
  // All that the change holds now was proven before, or is a colleague's.
  if (theirs || onto) work.allow = union(work.allow, await pathsChanged(run, work.base, work.head));

  const { picked, words } = await pickRemarks(run, work, revision);
  const asked = [
    ...(words ? [{ person: words }] : []),
    ...picked.map((row) => ({ title: `Remark ${row.id} ${placeOf(row)}`.trim(), text: row.description })),
  ];
  if (pull && asked.length === 0 && work.head === sealed) return unchanged(work, revision);
  const before = work.head;
  const outcome = await redo(asked);
  if (!pull) return outcome;

  const isFixed = (await pathsChanged(run, before, work.head)).length > 0;
  const threads = isFixed ? picked.flatMap(({ thread }) => thread ?? []) : [];
  if (threads.length > 0) await run.step('replies', 'owe-replies', { number: pull.number, threads });
  const pushed = await offerPush(outer.scope('push'), work, pull.url, sealed, threads.length);
  return { ...outcome, lines: [...outcome.lines, ...pushed] };
}
