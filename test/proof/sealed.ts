import { sealReceipt } from '../../src/proof/receipt.ts';
import { calculator } from './calculator.ts';

export const PASSED = {
  name: 'test',
  command: 'npm test',
  passed: true,
  exitCode: 0,
  timedOut: false,
  durationMs: 1,
  cached: false,
  partial: false,
  failing: [],
};

/** A project whose branch `work` holds these files, and a receipt for them. */
export async function sealed(files, changes = {}, project = calculator()) {
  project.git('switch', '-qC', 'work');
  project.write(files);
  const commit = project.commit('Swap the operands');
  const receipt = {
    version: 1,
    run: 'swap',
    base: project.base,
    tree: project.git('rev-parse', 'HEAD^{tree}'),
    result: 'verified',
    checks: [PASSED],
    criteria: [
      {
        id: 'AC-1',
        text: 'Fixes PROJ-9 and #12 for @team [skip ci]\nand more',
        kind: 'manual',
        tests: [],
        state: 'manual',
        results: [],
      },
    ],
    terms: { mayChangeTests: [], waivedFailures: [] },
    waivers: [],
    gates: [{ gate: 'plan', choice: 'approve', by: 'Test User', via: 'terminal', subject: 'abc' }],
    models: [{ role: 'writer', model: 'small', costUsd: 0.25 }],
    costUsd: 0.25,
    ...changes,
  };
  project.git('reset', '-q', '--hard', await sealReceipt(project.repo, commit, receipt));
  return { ...project, receipt };
}
