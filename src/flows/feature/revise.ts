import { type Risk, toRows } from '../../rules/rows.ts';
import type { Outcome, Run } from '../run.ts';
import { takePersonsEdits, union } from '../shared/work.ts';
import type { Feature } from './feature.ts';
import { finish } from './finish.ts';
import { passGate } from './gate.ts';
import { fixPass } from './review-loop.ts';

export interface ReviseInput {
  /** What the finished run carried. */
  feature: Feature;
  /** What the person wants changed. */
  request?: string;
  /** Remarks from elsewhere, such as a pull request's threads, for the person to pick from. */
  remarks?: Risk[];
}

/** `kairos revise`: reopens a finished run, and proves and reviews it again. */
export async function reviseFlow(run: Run, { feature, request: typed, remarks = [] }: ReviseInput): Promise<Outcome> {
  const { work } = feature;
  const phase = run.scope('revision');
  await phase.step('setup', 'setup', { roles: [feature.implementer ?? 'implementer-coder'] });
  Object.assign(feature, { autoFixesUsed: 0, loops: [], reviewed: undefined });
  work.notes = [];
  await takePersonsEdits(phase, work);

  const rows = toRows(remarks, 'P').map((row) => ({ ...row, recommended: 'mitigate' as const }));
  const gate = { id: 'revise', title: 'What should be revised?', rows, clear: false };
  const verdict = rows.length > 0 ? await passGate(phase, feature, 'documentation', () => gate) : undefined;
  const picked = rows.filter(({ id }) => verdict?.chosen[id] === 'mitigate');
  const request = [typed, verdict?.feedback].filter(Boolean).join('\n\n');
  if (request || picked.length > 0) {
    work.allow = union(
      work.allow,
      feature.facts.written,
      picked.flatMap(({ file }) => file ?? []),
    );
    await fixPass(phase, feature, picked, request);
    if (request) feature.input.request += `\n\nAnd then: ${request}`;
  }
  return finish(run, feature);
}
