import { expect, test } from 'vitest';
import { TrackerError } from '../../src/trackers/http.ts';
import { oldLineOf } from '../../src/trackers/pulls/git.ts';
import { onLineOr } from '../../src/trackers/services/shared.ts';
import { createProject } from '../support/project.ts';

test('a line that the change left alone has its old number', async () => {
  const project = createProject({ file: 'a\nb\nc\nd\ne\n' });
  project.write({ file: 'new\nnewer\na\nc\nD\ne\n' });
  project.commit();
  const old = [1, 2, 3, 4, 5, 6].map((line) => oldLineOf(project.repo, 'HEAD~1', 'HEAD', 'file', line));
  expect(await Promise.all(old)).toEqual([undefined, undefined, 1, 3, undefined, 5]);
});

test('a comment goes into the conversation only if its line is what was refused', async () => {
  const refusing = (why) => ({ create: () => Promise.reject(new TrackerError(why, undefined, 422)) });
  const conversation = { create: async () => 'posted' };
  expect(await onLineOr(conversation, refusing('line must be part of the diff')).create('')).toBe('posted');
  await expect(onLineOr(conversation, refusing('Body is too long')).create('')).rejects.toThrow('too long');
});
