import { expect, test } from 'vitest';
import { causeIn } from '../../src/app/text/gate.ts';
import { subjectsFor } from '../../src/steps/hand-over/style.ts';

test.each([
  [['feat(cli): add a flag', 'chore: release', 'Merge it'], 'fix: round halves up'],
  [['Add a flag', 'Release'], 'Round halves up'],
  [['add a flag.', 'release.'], 'round halves up.'],
  [['[PAY-1] Add a flag', '[PAY-2] Release'], '[PAY-7] Round halves up'],
])('after %j, a subject is %s', (recent, subject) => {
  expect(subjectsFor('Round halves up', recent, 'bug', 'PAY-7')[0]).toBe(subject);
});

test("a gate shows a failure's error, and not its stack", () => {
  const frames = Array.from({ length: 20 }, (_, index) => `    at load (node:internal/loader:${index}:1)`);
  const output = [
    '> node --test',
    'node:internal/loader:1',
    '  throw error;',
    "Error: Cannot find package 'pg'",
    ...frames,
  ];
  expect(causeIn(output.join('\n'))).toEqual(["Error: Cannot find package 'pg'"]);
});
