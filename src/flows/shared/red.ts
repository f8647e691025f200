import type { Section } from '../../contracts/brief.ts';
import { isProductionPath } from '../../lib/file-kinds.ts';
import { isTestPath } from '../../lib/test-paths.ts';
import type { Run } from '../../engine/flow.ts';
import { gateOn, type Work } from './work.ts';
import { approvedPaths, type Written, write } from './write.ts';

const ATTEMPTS_BEFORE_ASKING = 2;

/** Rust keeps its tests inside source files, and test tools are set up in manifests. */
const mayHoldTests = (path: string) =>
  isTestPath(path) || /\.rs$|(^|\/)(package\.json|pyproject\.toml|Cargo\.toml|go\.mod)$/.test(path);

/** Has the tests written before the code, and checks that they fail, unless no criterion is new. */
export async function seeRed(
  run: Run,
  work: Work,
  { role, brief }: { role: string; brief: Section[] },
): Promise<{ written: Written; verified: boolean; failing: string[] }> {
  const base = work.head;
  let advice: Section[] = [];
  for (let attempt = 1; ; attempt++) {
    const paths = { ...approvedPaths(work), allow: work.allow.filter(mayHoldTests) };
    const written = await write(run, work, {
      role,
      task: 'red',
      paths,
      brief: [...brief, { files: work.allow.filter(isProductionPath) }, ...advice],
    });
    if (!work.criteria.some(({ kind }) => kind === 'new')) return { written, verified: false, failing: [] };
    const { red, failing, output } = await run.step(run.next('check'), 'red', { base, commit: work.head });
    if (red) return { written, verified: true, failing };

    advice = [
      { say: 'The engine ran your tests, and none fails. A test of new behaviour must fail until the code exists.' },
      { title: 'Output', text: output },
    ];
    if (attempt < ATTEMPTS_BEFORE_ASKING) continue;
    const { choice, text = '' } = await gateOn(run, work, {
      id: 'red',
      title: 'The new tests do not fail',
      attention: ['They pass with no code written: either they test nothing new, or the behaviour is there already.'],
      choices: { approve: 'write the code all the same', changes: 'have the tests written again, with your advice' },
    });
    if (choice === 'approve') return { written, verified: false, failing: [] };
    advice.push({ person: text });
  }
}
