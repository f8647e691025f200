import { expect } from 'vitest';
import { NO_FINDINGS, result } from '../../support/run.ts';

/** The roles around a writer, with nothing to object to. */
export function pipeline({ files, criterion, impact = {}, plan = {} }) {
  const summary = 'As asked.';
  const criteria = [{ text: criterion, kind: 'new' }];
  const facts = { domains: ['backend'], contract_change: false };
  const planned = files.map((path) => ({ path, kind: 'code', change: 'Write it' }));
  return {
    impact: result({ summary, kind: 'feature', files: planned, criteria, ...facts, ...impact }),
    requirements: result({ summary, scope: criterion, criteria }),
    architecture: result({ summary, selected: 'The plain way', test_first: true, ...facts }),
    plan: result({ summary, approach: 'The plain way', files: planned, ...plan }),
    review: NO_FINDINGS,
    'test-verification': NO_FINDINGS,
    'release-plan': result({ summary, steps: ['Deploy'], rollback: 'Revert' }),
  };
}

export const wrote = (summary, title, more = {}) =>
  result({ summary, tests: [{ criterion: 'AC-1', titles: [title] }], ...more });

/** Approves gate after gate until the run is done. Gives the run, with the gates that it passed. */
export async function approveAll(project, run) {
  const passed = [];
  while (run.state === 'waiting') {
    expect(run.gates[0].id, JSON.stringify(run.gates)).not.toMatch(/proof|blocked|red|failed/);
    expect(passed.push(run.gates[0]), JSON.stringify(run.gates)).toBeLessThan(12);
    run = await project.json('approve');
  }
  expect(run, JSON.stringify(run)).toMatchObject({ state: 'done', code: 0 });
  return { ...run, passed };
}
