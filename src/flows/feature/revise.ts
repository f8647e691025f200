import type { Outcome, Run } from '../../engine/flow.ts';
import { pathsOf } from '../../lib/writable-paths.ts';
import { instruct, unheard } from '../shared/instructions.ts';
import { revise, type Revision } from '../shared/revision.ts';
import { grant } from '../shared/work.ts';
import { measureDiff } from './diff.ts';
import type { Feature } from './feature.ts';
import { conclude } from './finish.ts';
import { reviewAndSeal } from './flow.ts';
import { passGate } from './gate.ts';
import { recordReview, reopen } from './progress.ts';
import { fixPass } from './review-loop.ts';

export interface ReviseInput extends Revision {
  /** What the finished run carried. */
  feature: Feature;
}

/** `kairos revise`: reopens a finished run, and proves and reviews it again. */
export async function reviseFlow(outer: Run, input: ReviseInput): Promise<Outcome> {
  const { feature, theirs, onto, pull } = input;
  const { work } = feature;
  const onlyCatchesUp = onto && !theirs && !input.request && !pull;
  const roles = [feature.implementer ?? 'implementer-coder'];
  const setup = onlyCatchesUp ? undefined : await outer.scope('revision').step('setup', 'setup', { roles });
  reopen(feature, setup?.gates);
  return revise(outer, work, input, {
    async afterMerge(run, edited) {
      if (onto) recordReview(feature, { reviewBase: onto });
      // The change itself is the one that was reviewed. Only its proof is out of date.
      if (onlyCatchesUp && edited.length === 0) recordReview(feature, { reviewed: work.head });
      return pathsOf(await measureDiff(run, feature));
    },
    pick: (run, gate) =>
      passGate(run, feature, 'documentation', () => ({
        ...gate,
        next: 'a fix pass',
        choices: { ...gate.choices, skip: undefined },
      })),
    async redo(run, { picked, words, oweReplies, finishMerge, ifUnchanged }) {
      let isFixed = false;
      if (words || picked.length > 0) {
        grant(work, { paths: [...feature.facts.written, ...picked.flatMap(({ file }) => file ?? [])] });
        if (!unheard(work).includes(words)) instruct(work, words);
        isFixed = await fixPass(run, feature, picked, words);
      }
      await finishMerge();
      const idle = ifUnchanged();
      if (idle) return conclude(run, feature, idle);
      if (isFixed) await oweReplies();
      return reviewAndSeal(outer, feature);
    },
  });
}
