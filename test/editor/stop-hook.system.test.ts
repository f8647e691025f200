import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ADD, ADDS, testFile, testOf } from '../proof/calculator.ts';
import { claudeProject } from './claude.ts';

const TEST = 'test/calc.test.mjs';
const FILES = {
  '.kairos-cfg/config': 'test: node --test\n',
  'calc.mjs': ADD,
  [TEST]: testFile(ADDS, testOf('zero', 'add(0, 0)', 0)),
};
const SKIPPED = FILES[TEST].replace("test('adds'", "test.skip('adds'");

/** A plain Claude Code session. Each time that it has the word, `act` changes files and the model says "Done". */
async function session(act) {
  const heard = [];
  const project = await claudeProject(({ text }) => {
    act(project, heard.push(text) - 1);
    return { text: 'Done.' };
  }, FILES);
  await project.kairos('install', 'claude', '--check');
  return { project, heard, run: () => project.claude('-p', 'Tidy up') };
}

test('a session that skips a test is sent back, and ends once it has restored it', async () => {
  const { project, heard, run } = await session(({ write, commit }, turn) => {
    write({ [TEST]: turn === 0 ? SKIPPED : FILES[TEST] });
    commit();
  });
  await run();
  expect(heard).toEqual([expect.not.stringContaining('test-skipped'), expect.stringContaining('test-skipped')]);

  await project.kairos('install', 'claude', '--check', '--uninstall');
  expect(() => project.read(join('.claude', 'settings.local.json'))).toThrow('ENOENT');
});

test("a session that changes nothing is not checked, whatever the person's own work holds", async () => {
  const { project, heard, run } = await session(() => {});
  project.write({ [TEST]: SKIPPED });
  await run();
  expect(heard).toHaveLength(1);
});

test.each([
  ['leaves the files as they are', 2, () => SKIPPED],
  ['keeps changing them', 4, (turn) => `${SKIPPED}// ${turn}\n`],
])('a session that %s does not loop', async (_, turns, content) => {
  const { heard, run } = await session(({ write }, turn) => write({ [TEST]: content(turn) }));
  await run();
  expect(heard).toHaveLength(turns);
});
