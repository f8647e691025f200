import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runsFolder, SCENARIOS, takeToTheEnd } from '../faults/scenarios.ts';

const FIXTURES = join(import.meta.dirname, '../fixtures/journals');

// These are what released versions have stored. Add to them; never write one again to make this pass.
test.each(readdirSync(FIXTURES))('the stored run %s opens whole, and finishes', async (name) => {
  const project = await SCENARIOS[name.split('-')[0]].create({ commit: false });
  execFileSync('git', ['fast-import', '--quiet'], {
    cwd: project.root,
    env: project.env,
    input: readFileSync(join(FIXTURES, name, 'repo.fast-export')),
  });
  project.git('reset', '-q', '--hard');
  cpSync(join(FIXTURES, name, 'runs'), runsFolder(project), { recursive: true });
  const [{ id, costUsd }] = (await project.json('status')).runs;
  const stored = project.journal(id);

  const run = await takeToTheEnd(project, []);
  expect(run, run.stderr).toMatchObject({ state: 'done', outcome: { result: 'verified' } });
  expect(project.journal(id).slice(0, stored.length)).toEqual(stored);
  expect(run.costUsd).toBeGreaterThan(costUsd);
  expect(project.journal(id).filter(({ type }) => type === 'rewound')).toEqual([]);
});
