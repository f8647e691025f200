import { afterAll } from 'vitest';
import { removeScratch } from './project.ts';
import { closeModels } from './run.ts';

afterAll(async () => {
  await closeModels();
  removeScratch();
});
