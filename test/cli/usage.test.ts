import { expect, test } from 'vitest';
import { createScriptedProject, QUICK_FIX } from '../support/run.ts';

test('usage follows a run that moves on, and survives the loss of its saved figures', async () => {
  const project = await createScriptedProject(QUICK_FIX);
  await project.run();
  expect(Object.keys((await project.json('usage')).byRole)).toEqual(['impact-assessment']);

  const { costUsd } = await project.json('approve');
  const later = await project.json('usage');
  expect(later.total.costUsd).toBeCloseTo(costUsd, 5);
  expect(later.byRole['implementer-coder'].calls).toBe(1);

  project.write({ '.git/kairos/usage.json': '{"torn' });
  expect(await project.json('usage')).toEqual(later);

  project.write({
    '.git/kairos/runs/feature_damaged/journal.jsonl': 'not a journal\n',
    '.git/kairos/runs/feature_empty/journal.jsonl': '',
  });
  expect(await project.json('usage')).toMatchObject({
    total: later.total,
    unreadable: ['feature_damaged', 'feature_empty'],
  });
});
