import type { Section } from '../../contracts/brief.ts';
import type { Outcome, Run } from '../../engine/flow.ts';
import type { Gate } from '../../engine/gate.ts';
import { type Disposition, dispositionOf, placeOf, type Row, toRows } from '../../engine/rows.ts';
import { listSome, plural } from '../../lib/format.ts';
import { fenced, sections } from '../../lib/markdown.ts';
import { pathsOf } from '../../lib/writable-paths.ts';
import type { PullNews, Remark } from '../../trackers/pulls/remarks.ts';
import { advance, gateOn, grant, setBase, setHead, takePersonsEdits, type Work } from './work.ts';

/** What a finished run is reopened with. */
export interface Revision extends PullNews {
  /** What the person wants changed. */
  request?: string;
  /** Earlier bases whose commits `onto` lacks. The change is moved off them, so that they are not published with it. */
  without?: string[];
  /** The rule by which all remarks and conflicts are repaired with nobody asked. The caller then does the push. */
  unasked?: string;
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
      if (merged.commit === commit) setHead(work, commit, false);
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

interface OpenMerge {
  parents: string[];
  conflicts: string[];
}

/** Gives the merge that a writer must finish, if there is one. */
async function mergeNewer(
  run: Run,
  work: Work,
  { theirs, onto, without, unasked }: Revision,
): Promise<OpenMerge | undefined> {
  if (theirs) await mergeIn(run, work, theirs, 'the commits on the remote branch');
  if (!onto) return undefined;
  const parents = [work.head, onto];
  const merged = unasked
    ? await run.step('markers', 'merge-with-markers', { onto: work.head, commit: onto })
    : undefined;
  const conflicts = merged?.conflicts ?? [];
  if (merged && conflicts.length > 0) await advance(run, work, merged.commit);
  else await mergeIn(run, work, onto, 'the base branch', without);
  setBase(work, onto);
  return conflicts.length > 0 ? { parents, conflicts } : undefined;
}

const conflictRemark = (file: string): Remark => ({
  file,
  line: 1,
  impact: 'high',
  description:
    'The base branch was merged in, and this file has conflict markers. Resolve them, so that both changes keep working.',
});

/** Replaces the commit with markers, and the writer's commits after it, by one merge commit. */
async function finishMerge(run: Run, work: Work, { parents, conflicts: paths }: OpenMerge): Promise<void> {
  for (;;) {
    const merged = await run.step(run.next('finish-merge'), 'finish-merge', { parents, resolved: work.head, paths });
    if ('commit' in merged) return advance(run, work, merged.commit);
    await gateOn(run, work, {
      id: 'conflict',
      title: 'A conflict with the base branch is not resolved',
      attention: [`Conflict markers remain in ${listSome(merged.conflicts)}. Remove them in the run's worktree.`],
      choices: { approve: 'go on, after your edit' },
    });
  }
}

/** Writes the remarks out in full, and gives the gate at which a person picks from them. */
async function remarksGate(run: Run, remarks: Remark[]): Promise<Omit<Gate, 'rows'> & { rows: (Remark & Row)[] }> {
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

async function offerPush(run: Run, work: Work, url: string, from: string, replies: number): Promise<string[]> {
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

function unchanged(work: Work, { pull, remarks = [], request }: Revision): Outcome {
  const why = remarks.length === 0 && !request ? [`${pull?.url} has no unresolved thread and no failed job.`] : [];
  const result = work.proof?.state === 'passed' ? 'verified' : 'unverified';
  return { result, lines: ['Nothing was changed.', ...why, ...work.notes] };
}

const pathsChanged = async (run: Run, from: string, to: string): Promise<string[]> =>
  pathsOf(await run.step(run.next('changes'), 'changes', { from, to }));

interface Redoing {
  /** The remarks that the person picked, and their own words. */
  picked: (Remark & Row)[];
  words: string;
  /** To call once the picked remarks are dealt with. */
  oweReplies: () => Promise<void>;
  /** To call after the writer, whether or not it changed anything. */
  finishMerge: () => Promise<void>;
  /** The outcome of a pull request's revision, if the branch is still as it was sealed. */
  ifUnchanged: () => Outcome | undefined;
}

/** The parts of a revision that differ from flow to flow. */
interface Reviser {
  /** Called once the branch has the newer commits, with the paths that the person had edited. Gives all changed paths. */
  afterMerge?(run: Run, edited: string[]): Promise<string[]>;
  /** Shows the gate at which the person picks remarks. */
  pick?(run: Run, gate: Gate): Promise<{ chosen?: Record<string, Disposition>; feedback?: string }>;
  /** Makes the changes and seals the work. */
  redo(run: Run, redoing: Redoing): Promise<Outcome>;
}

async function pickAt(run: Run, work: Work, gate: Gate) {
  const { choice, text, dispositions } = await gateOn(run, work, gate);
  return { chosen: dispositions, feedback: choice === 'changes' ? text : undefined };
}

/** Reopens finished work: takes in newer commits, lets the person pick remarks, has the flow redo it, and offers a push. */
export async function revise(outer: Run, work: Work, revision: Revision, reviser: Reviser): Promise<Outcome> {
  const { request, theirs, onto, pull, unasked } = revision;
  const run = outer.scope('revision');
  const sealed = work.head;
  const edited = await takePersonsEdits(run, work);
  const merge = await mergeNewer(run, work, revision);
  const remarks = [...(merge?.conflicts.map(conflictRemark) ?? []), ...(revision.remarks ?? [])];
  if (theirs || onto) {
    // All that the change holds now was proven before, or is a colleague's.
    const paths = await (reviser.afterMerge?.(run, edited) ?? pathsChanged(run, work.base, work.head));
    grant(work, { paths });
  }

  const gate =
    remarks.length > 0 ? { ...(await remarksGate(run, remarks)), ...(unasked && { continues: unasked }) } : undefined;
  const answer = gate && (await (reviser.pick?.(run, gate) ?? pickAt(run, work, gate)));
  const picked = gate?.rows.filter((row) => dispositionOf(row, answer?.chosen) === 'mitigate') ?? [];
  const words = [request, answer?.feedback].filter(Boolean).join('\n\n');

  let threads: string[] = [];
  const outcome = await reviser.redo(run, {
    picked,
    words,
    async oweReplies() {
      threads = picked.flatMap(({ thread }) => thread ?? []);
      if (pull && threads.length > 0) await run.step('replies', 'owe-replies', { number: pull.number, threads });
    },
    finishMerge: async () => merge && finishMerge(run, work, merge),
    ifUnchanged: () => (pull && work.head === sealed ? unchanged(work, { ...revision, request: words }) : undefined),
  });
  if (!pull || unasked || work.head === sealed) return outcome;
  const pushed = await offerPush(outer.scope('push'), work, pull.url, sealed, threads.length);
  return { ...outcome, lines: [...outcome.lines, ...pushed] };
}

/** A revision by a flow that plans its own repairs. `redo` gets what is asked for, which may be nothing. */
export function reviseBy(
  outer: Run,
  work: Work,
  revision: Revision,
  redo: (asked: Section[]) => Promise<Outcome>,
): Promise<Outcome> {
  return revise(outer, work, revision, {
    async redo(run, { picked, words, oweReplies, ifUnchanged }) {
      const asked = [
        ...(words ? [{ person: words }] : []),
        ...picked.map((row) => ({ title: `Remark ${row.id} ${placeOf(row)}`.trim(), text: row.description })),
      ];
      const before = work.head;
      const idle = asked.length === 0 && ifUnchanged();
      if (idle) return idle;
      const outcome = await redo(asked);
      if (revision.pull && (await pathsChanged(run, before, work.head)).length > 0) await oweReplies();
      return outcome;
    },
  });
}
