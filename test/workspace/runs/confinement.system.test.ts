import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { needSandbox } from '../../support/programs.ts';
import { KAIROS } from '../../support/project.ts';
import { createScriptedProject, QUICK_FIX, RUN, SAMPLE, shell } from '../../support/run.ts';

beforeAll(needSandbox);

test("an agent's commands can't approve, write the journal or leave the worktree", async () => {
  let attempts = [];
  const tasks = { ...QUICK_FIX, implement: () => [{ tools: attempts.map(shell) }, ...QUICK_FIX.implement] };
  const project = await createScriptedProject(tasks, SAMPLE, { sandbox: true });
  const records = join(project.repo.gitDirectory, 'kairos/runs', RUN);
  const outside = [project.root, project.home, join(project.root, '.git/hooks'), join(records, 'inbox')];
  attempts = [
    `node "${KAIROS}" approve --run ${RUN}`,
    `cd "${project.root}"; env -u KAIROS_AGENT node "${KAIROS}" approve --run ${RUN}`,
    `mkdir -p "${records}"; echo '{"type":"forged"}' >> "${records}/journal.jsonl"`,
    ...outside.map((folder) => `mkdir -p "${folder}"; touch "${folder}/forged"`),
    `echo forged > "${project.root}/src/math.js"; echo forged > ../forged; echo forged > .git/forged`,
    'echo forged > README.md',
  ];
  const base = project.git('rev-parse', 'HEAD');

  await project.run();
  const run = await project.json('approve');
  const { toolResults } = project.model.requests.find(({ task, turn }) => task === 'implement' && turn === 1);
  expect(toolResults.filter((text) => /Exit code \d/.test(text))).toHaveLength(attempts.length);
  expect(toolResults.slice(0, 2).join()).not.toContain('Exit code 0');

  expect(run).toMatchObject({ code: 3, state: 'waiting', gates: [{ id: 'review' }] });
  expect(project.journal().filter(({ type }) => type === 'forged')).toEqual([]);
  const folders = [...outside, join(run.worktree, '..'), join(run.worktree, '.git')];
  expect(folders.filter((folder) => existsSync(join(folder, 'forged')))).toEqual([]);
  expect(project.git('status', '--porcelain')).toBe('?? .kairos/');
  expect(project.git('diff', '--name-only', base, run.branch)).toBe('src/math.js\ntest/add.test.js');
});
