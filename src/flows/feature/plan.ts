import type { TaskResult } from '../../roles/results/index.ts';
import { renderArtifact } from '../../rules/artifact.ts';
import { chooseImplementer } from '../../rules/derivation.ts';
import { plural } from '../../rules/format.ts';
import { bullets } from '../../rules/markdown.ts';
import type { Implementer } from '../../rules/pipeline.ts';
import { tally } from '../../rules/rows.ts';
import { describeTerms, PACKAGES, TEST_CHANGES, type Terms, termsIn } from '../../rules/terms.ts';
import type { Run } from '../run.ts';
import { commonParts, fileTable } from './documents.ts';
import { briefOf, type Feature, factsOf } from './feature.ts';
import { approveDocument, type Draft } from './phase.ts';
import { allow, outgrow } from './terms.ts';

type Plan = TaskResult<'plan'>;

const STYLES = { 'implementer-tdd': 'tests first', 'implementer-coder': 'code first, then its tests' };

const termsOfPlan = ({ files, test_changes, packages }: Plan): Terms => ({
  paths: files.map(({ path }) => path),
  testChanges: test_changes,
  packages,
});

function planDocument(draft: Draft<Plan>, implementer: Implementer): string {
  const { result } = draft;
  const { parts, closing } = commonParts(draft);
  return renderArtifact({
    ...parts,
    head: {
      phase: 'implementer-plan',
      status: 'pending_approval',
      implementer: `${implementer}-agent`,
      risk_counts: tally(draft.rows),
      total_waves: 1,
    },
    decision: `${plural(result.files.length, 'file')}, ${plural(result.tests.length, 'test')}`,
    body: {
      Approach: result.approach,
      Stack: result.stack || undefined,
      'Files to Create': fileTable(result.files.filter((file) => file.new)),
      'Files to Modify': fileTable(result.files.filter((file) => !file.new)),
      [implementer === 'implementer-coder' ? 'Test Decision' : 'Test Cases']: bullets(result.tests),
      [TEST_CHANGES]: bullets(result.test_changes),
      [PACKAGES]: bullets(result.packages),
      ...closing,
    },
  });
}

/** The implementation plan and its gate, which approves the paths, the test changes and the packages. */
export async function plan(run: Run, feature: Feature): Promise<void> {
  const chosen = () => chooseImplementer(factsOf(feature), feature.pipeline);
  const planner = chosen().role;
  let grown: string[] = [];
  const { result, text, edited, verdict } = await approveDocument(run, feature, {
    role: planner,
    after: 'architect',
    task: 'plan',
    file: '03-implementation-plan.md',
    brief: () => briefOf(feature, 'context', 'triage', 'impact', 'requirements', 'architecture'),
    absorb(result) {
      feature.planned = termsOfPlan(result).paths;
      grown = outgrow(feature, 'plan', feature.planned);
    },
    document: (draft) => planDocument(draft, planner),
    gate({ result }) {
      const { role, rule } = chosen();
      const { decided, attention } = describeTerms(termsOfPlan(result));
      const options = Object.entries(STYLES).map(([id, style]) => ({
        id,
        label: `${id}: ${style}${id === role ? ` (${rule})` : ''}`,
      }));
      return {
        id: 'plan',
        title: 'Implementation plan',
        decided: [result.summary, ...(result.stack ? [result.stack] : []), ...decided],
        attention: [...attention, ...grown],
        checks: feature.baseline?.checks,
        options: options.toSorted((a, b) => Number(b.id === role) - Number(a.id === role)),
        choices: { approve: 'write the code' },
        clear: attention.length === 0,
      };
    },
  });
  const terms = edited ? termsIn(text, ['Files to Create', 'Files to Modify']) : termsOfPlan(result);
  allow(feature, terms);
  feature.planned = terms.paths;
  feature.documents.plan = text;
  feature.implementer = (verdict.option as Implementer | undefined) ?? chosen().role;
}
