import type { TaskResult } from '../../contracts/results.ts';
import { gatePolicy } from './rules/gate-policy.ts';
import type { Run } from '../../engine/flow.ts';
import { foundRootCause, triageDocument } from './documents.ts';
import { analysisBrief, type Feature } from './feature.ts';
import { approveDocument } from './phase.ts';
import { setCriteria } from './terms.ts';

export const TRIAGE_FILE = '00c-bug-triage.md';

export const wantsTriage = ({ pipeline: { add, checklist = [] }, finished }: Feature): boolean =>
  [...add, ...checklist].includes('bug-triage') && !finished.includes('bug-triage');

/** Reproduces the bug and finds its cause. False where the person agrees that there is no defect. */
export async function triage(run: Run, feature: Feature, reused?: TaskResult<'triage'>): Promise<boolean> {
  const { result, text } = await approveDocument(run, feature, {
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
        decided: [
          result.summary,
          `Reproduced: ${result.reproduced}. Severity: ${result.severity}. Recommended: ${result.recommended_entry}.`,
        ],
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
  feature.finished.push('bug-triage');
  feature.documents.triage = text;
  feature.isBug = true;
  feature.estimates.fullPipeline = result.recommended_entry === 'full-pipeline';
  setCriteria(feature, feature.work.criteria);
  return result.recommended_entry !== 'not-a-defect';
}
