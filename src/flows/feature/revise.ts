import type { Row } from '../../engine/rows.ts';
import type { Outcome, Run } from '../../engine/flow.ts';
import { mergeNewer, offerPush, type Remark, type Revision, remarksGate, unchanged } from '../shared/revision.ts';
import { takePersonsEdits, union } from '../shared/work.ts';
import { measureDiff } from './diff.ts';
import type { Feature } from './feature.ts';
import { conclude, finish } from './finish.ts';
import { passGate } from './gate.ts';
import { fixPass } from './review-loop.ts';

export interface ReviseInput extends Revision {
  /** What the finished run carried. */
  feature: Feature;
}

async function catchUp(run: Run, feature: Feature, revision: Revision): Promise<void> {
  const { work } = feature;
  await mergeNewer(run, work, revision);
  feature.reviewBase = revision.onto ?? feature.reviewBase;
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
  const gate = await remarksGate(run, remarks);
  const { chosen, feedback } = await passGate(run, feature, 'documentation', () => ({
    ...gate,
    next: 'a fix pass',
    choices: { ...gate.choices, skip: undefined },
  }));
  return { picked: gate.rows.filter(({ id }) => chosen[id] === 'mitigate'), feedback };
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
  if (work.head === sealed) return conclude(phase, feature, unchanged(work, { ...input, request }));
  if (threads.length > 0) await phase.step('replies', 'owe-replies', { number: pull.number, threads });
  const outcome = await finish(run, feature);
  const pushed = await offerPush(run.scope('push'), work, pull.url, sealed, threads.length);
  return { ...outcome, lines: [...outcome.lines, ...pushed] };
}
