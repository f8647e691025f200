import { describe, expect, test } from 'vitest';
import { readChange } from '../../src/proof/change/change.ts';
import { changedSource } from '../../src/proof/gaps/source.ts';
import { unfinishedWork } from '../../src/proof/gaps/unfinished/index.ts';
import { createProject } from '../support/project.ts';

export const lines = (...all) => `${all.join('\n')}\n`;

export async function gapsIn(before, written) {
  const project = createProject(before);
  project.write(written);
  const change = await readChange(project.repo, project.git('rev-parse', 'HEAD'), project.commit());
  return unfinishedWork(project.repo, change, changedSource(change));
}

/** Each case is a name, the base, half of the work, the rest of it, and words that the gap must hold. */
export const describeHalves = (cases) =>
  describe.each(cases)('%s', (_, before, half, rest, words) => {
    test('is a gap', async () => {
      expect(await gapsIn(before, half)).toMatchObject([{ evidence: expect.stringContaining(words) }]);
    });

    test('is none once the work is whole', async () => {
      expect(await gapsIn(before, { ...half, ...rest })).toEqual([]);
    });
  });
