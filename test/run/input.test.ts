import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.ts';
import { createScriptedProject, QUICK_FIX, RUN, SAMPLE } from '../support/run.ts';

test('bad input gets an error that names the cause, and starts no run', async () => {
  const project = await createScriptedProject(QUICK_FIX);
  project.write({ 'huge.md': 'word '.repeat(210_000), 'blob.bin': 'a\0b' });
  const cases = [
    [['run', '  '], 'request is empty'],
    [['run', '-f', 'huge.md'], 'at most 100000'],
    [['run', '-f', 'missing.md'], 'no file missing.md'],
    [['run', 'x', '--areas', 'reveiw'], 'Did you mean "review"?'],
    [['run', 'x', '--base', 'nowhere'], '"nowhere" is no commit'],
    [['run', 'x', '--budget', 'lots'], 'not an amount'],
    [['run', 'x', '--attach', 'blob.bin'], 'neither UTF-8 text'],
    [['approve'], 'no runs yet'],
    [['aprove'], 'Did you mean approve?'],
  ];
  for (const [args, cause] of cases as [string[], string][])
    expect(await project.kairos(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  expect((await project.json('status')).runs).toEqual([]);
});

test('outside a repo, and before the first commit, the error says what to run', async () => {
  const project = createProject(SAMPLE, { commit: false });
  expect(await project.kairos('run', 'x')).toMatchObject({ code: 2, stderr: expect.stringContaining('git commit') });
  rmSync(join(project.root, '.git'), { recursive: true });
  expect(await project.kairos('run', 'x')).toMatchObject({ code: 2, stderr: expect.stringContaining('git init') });
});

test('with no account, the run fails before any gate and says what to set', async () => {
  const { code, json } = await createProject(SAMPLE).kairos('run', 'x', '--json');
  expect(code).not.toBe(0);
  expect(json).toMatchObject({ state: 'failed', hint: expect.stringContaining('ANTHROPIC_API_KEY') });
});

test('a run that failed for want of a key is not what a later command means', async () => {
  const project = await createScriptedProject(QUICK_FIX);
  await project.start(['run', 'Too early'], { env: { KAIROS_SCRIPTED_MODEL: '' } }).finished;
  await project.kairos('run', 'Fix add: it subtracts');
  expect(await project.json('resume')).toMatchObject({ id: RUN, state: 'waiting' });
});

test('an answer that does not fit its gate is refused, and the gate stays shut', async () => {
  const project = await createScriptedProject(QUICK_FIX);
  await project.kairos('run', 'Fix add: it subtracts');
  for (const args of [
    ['approve', '--gate', 'start'],
    ['approve', '--option', '9'],
    ['approve', '--set', 'R1=accept'],
    ['skip'],
    ['changes', ' '],
  ]) {
    expect((await project.kairos(...args)).code).toBe(2);
  }
  expect((await project.start(['approve'], { env: { KAIROS_AGENT: '1' } }).finished).stderr).toContain('Only a person');
  expect(await project.json('stop')).toMatchObject({ code: 0, state: 'stopped', gates: [] });
  expect(await project.json('resume')).toMatchObject({ code: 3, id: RUN, gates: [{ id: 'areas' }] });
});

test('a folder that KAIROS wrote is listed and read, and a run of the same name leaves it alone', async () => {
  const theirs = {
    [`.kairos/${RUN}/04-review.md`]: '---\nphase: code-review\nstatus: NEEDS_FIXES\n---\n',
    [`.kairos/${RUN}/ledger/run.md`]: '---\nrun_status: in_progress\n---\n',
  };
  const project = await createScriptedProject(QUICK_FIX, { ...SAMPLE, ...theirs });
  expect((await project.kairos('status')).stdout).toContain(RUN);
  expect(await project.json('status', 'fix-add')).toMatchObject({
    status: 'in_progress',
    artifacts: [{ status: 'NEEDS_FIXES' }],
  });
  expect((await project.json('run', 'Fix add: it subtracts')).id).toBe(`${RUN}-2`);
  expect(project.git('status', '--porcelain', `.kairos/${RUN}`)).toBe('');
});

test('setup writes model lines and keeps comments; doctor and completion answer', async () => {
  const project = await createScriptedProject({}, { ...SAMPLE, '.kairos-cfg/config': '# Ours\nbudget: 5\n' });
  await project.kairos('setup', '--strategy', 'economy', '--model', 'PM-agent=haiku');
  expect(project.read('.kairos-cfg/config')).toMatch(
    /^# Ours\nbudget: 5\n(?=[\s\S]*model.architect-agent: sonnet)(?=[\s\S]*model.pm-agent: haiku)/,
  );
  await project.kairos('setup', '--strategy', 'default');
  expect(project.read('.kairos-cfg/config')).toBe('# Ours\nbudget: 5\n');
  expect(await project.json('doctor')).toMatchObject({
    code: 0,
    checks: expect.arrayContaining([
      expect.objectContaining({ name: 'checks', detail: expect.stringContaining('npm test') }),
    ]),
  });
  expect((await project.kairos('completion', 'bash')).stdout).toMatch(/approve\) words="[^"]*--gate/);
});

test("an agent's command starts no run and calls no agent", async () => {
  const project = await createScriptedProject(QUICK_FIX, { ...SAMPLE, 'brief.md': 'Look.\n' });
  project.git('commit', '--allow-empty', '-m', 'More');
  project.write({ '.kairos/feature_old/01-requirements.md': 'Old.\n' });
  const commands = [
    'context',
    'improve',
    'audit',
    'retro feature_old',
    'review HEAD --base HEAD~1',
    'impact x',
    'triage x',
  ];
  for (const command of [...commands, 'capability exec architect --host terminal --briefing-file brief.md']) {
    const { code, stderr } = await project.start(command.split(' '), { env: { KAIROS_AGENT: '1' } }).finished;
    expect([command, code, stderr]).toEqual([command, 1, expect.stringContaining('Only a person')]);
  }
  expect((await project.json('status')).runs).toEqual([]);
  expect(project.model.requests).toEqual([]);
});
