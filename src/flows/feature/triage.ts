import type { TaskResult } from '../../contracts/results.ts';
import type { Run } from '../../engine/flow.ts';
import { foundRootCause, triageDocument } from './documents.ts';
import { analysisBrief, type Feature } from './feature.ts';
import { approveDocument } from './phase.ts';
import { adoptCriteria, estimate, finishRole, keepDocument } from './progress.ts';
import { gatePolicy } from './rules/gate-policy.ts';

export const TRIAGE_FILE = '00c-bug-triage.md';

const REPRODUCED = {
  yes: 'The bug was reproduced',
  no: 'The bug was not reproduced',
  'cannot-reproduce-here': "The bug can't be reproduced here",
};
const ADVICE = {
  'quick-fix': 'a quick fix',
  'full-pipeline': 'a planned change',
  'not-a-defect': 'no change, as it is no defect',
};

export const describeTriage = ({ reproduced, severity, recommended_entry }: TaskResult<'triage'>): string =>
  `${REPRODUCED[reproduced]}. Severity: ${severity}. Recommended: ${ADVICE[recommended_entry]}.`;

export const wantsTriage = ({ pipeline: { add, checklist = [] }, finished }: Feature): boolean =>
  [...add, ...checklist].includes('bug-triage') && !finished.includes('bug-triage');

/** Runs the triage, if one is wanted or was made before. True where the person agrees that there is no defect. */
export async function isNoDefect(run: Run, feature: Feature, reused?: TaskResult<'triage'>): Promise<boolean> {
  if (!wantsTriage(feature) && !reused) return false;
  const { result, text } = await approveDocument(run.scope('triage'), feature, {
    role: 'bug-triage',
    task: 'triage',
    file: TRIAGE_FILE,
    reused,
    brief: () => [
      ...analysisBrief(feature, 'context', 'triage'),
      { title: "The project's files", filesAt: feature.work.head },
    ],
    document: triageDocument,
    gate({ result, signals }) {
      const notADefect = result.recommended_entry === 'not-a-defect';
      return {
        id: 'triage',
        title: 'Bug triage',
        decided: [result.summary, describeTriage(result)],
        next: notADefect ? 'the end of the run' : 'the pipeline',
        choices: { skip: undefined },
        clear: foundRootCause(result) && !notADefect,
        ...gatePolicy('triage', {
          ...signals,
          notReproduced: result.reproduced !== 'yes',
          noRootCause: !foundRootCause(result),
          notADefect,
        }),
      };
    },
  });
  finishRole(feature, 'bug-triage');
  keepDocument(feature, 'triage', text);
  estimate(feature, { fullPipeline: result.recommended_entry === 'full-pipeline' }, true);
  adoptCriteria(feature, feature.work.criteria);
  return result.recommended_entry === 'not-a-defect';
}
