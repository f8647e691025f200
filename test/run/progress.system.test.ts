import { expect, test } from 'vitest';
import { createScriptedProject, QUICK_FIX, REQUEST, SAMPLE, until } from '../support/run.ts';

test('a slow check shows in the log and in `status` while it runs', async () => {
  const scripts = { test: 'node --test', lint: 'if grep -q "a + b" src/math.js; then sleep 12; fi' };
  const files = { ...SAMPLE, 'package.json': JSON.stringify({ type: 'module', scripts }) };
  const project = await createScriptedProject(QUICK_FIX, files);
  const engine = project.start(['run', REQUEST, '--areas', 'all', '--unattended']);
  await until(() => project.tasks().includes('implement'));
  await until(async () => /running .*Running npm/.test((await project.kairos('status')).stdout), 'the check');
  expect((await engine.finished).stderr).toMatch(/^engine: Running npm.*…$/m);
  expect((await project.json('status')).runs[0]).not.toHaveProperty('doing');
});
