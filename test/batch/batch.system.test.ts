import { expect, test } from 'vitest';
import { byTask, createScriptedProject, until } from '../support/run.ts';
import { backlog, nameIn, requestFor, runFor, testOf } from './backlog.ts';

const UNATTENDED = ['--unattended', '--areas', 'all'];

test('no more than --parallel runs work at a time, and a killed batch repeats nothing that was done', async () => {
  const script = byTask(backlog());
  let hanging = true;
  const project = await createScriptedProject((request) =>
    hanging && request.task === 'review' ? { hang: true } : script(request),
  );
  const args = ['batch', ...['ape', 'bee', 'cat'].map(requestFor), '--parallel', '2', ...UNATTENDED];
  const killed = project.start(args);
  await until(() => project.briefs('review').length === 2, 'two reviews');
  expect(project.briefs('impact')).toHaveLength(2);
  killed.child.kill('SIGKILL');
  await killed.finished;

  hanging = false;
  const { code, stdout } = await project.kairos(...args);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/3 done; \$[\s\S]*kairos merge feature_/)]);
  expect([project.briefs('impact').length, project.briefs('implement').length]).toEqual([3, 3]);
});

test('a limit that one run meets holds back the calls of the others', async () => {
  const script = byTask(backlog());
  const isLong = ({ type, until: end }) => type === 'limited' && Date.parse(end) > Date.now() + 40_000;
  const project = await createScriptedProject(async (request) => {
    if (nameIn(request) === 'ape') return { status: 429, retryAfter: 59 };
    await until(() => project.journal(runFor('ape')).some(isLong), 'the limit');
    return script(request);
  });
  const batch = project.start(['batch', requestFor('ape'), requestFor('bee'), ...UNATTENDED, '--json']);
  await until(() => project.model.requests.length > 0, 'a request');
  await until(async () => (await project.json('status', 'bee')).limit, 'the other run to wait');
  batch.child.kill('SIGINT');
  expect((await batch.finished).json.runs.map(({ state }) => state)).toEqual(['interrupted', 'interrupted']);
  expect(project.briefs('implement')).toEqual([]);
});

test('merge leaves a run that conflicts, and one whose combined tree fails, and takes the rest', async () => {
  const constant = (name, file = name) => ({
    [`src/${file}.js`]: `export const value = '${name}';\n`,
    [`test/${name}.test.js`]: testOf(name).replace(`src/${name}.js`, `src/${file}.js`),
  });
  const alone = `assert.equal(value, 'cat');\n  assert.ok(!process.getBuiltinModule('fs').existsSync('src/ape.js'))`;
  const files = {
    ape: constant('ape'),
    bee: constant('bee', 'ape'),
    cat: { ...constant('cat'), 'test/cat.test.js': testOf('cat', alone) },
    dog: constant('dog'),
  };
  const names = Object.keys(files);
  const project = await createScriptedProject(backlog((name) => files[name]));
  expect((await project.json('batch', ...names.map(requestFor), ...UNATTENDED)).code).toBe(0);

  expect(await project.json('merge', ...names)).toMatchObject({
    code: 1,
    merged: [{ id: runFor('ape') }, { id: runFor('dog') }],
    left: [
      { branch: `kairos/${runFor('bee')}`, reason: 'It conflicts in src/ape.js.' },
      { branch: `kairos/${runFor('cat')}`, reason: expect.stringMatching(/does not hold[\s\S]*test/) },
    ],
  });
  expect(project.git('ls-files', 'src').split('\n')).toEqual(['src/ape.js', 'src/dog.js', 'src/math.js']);
  expect(project.git('status', '--porcelain', '--untracked-files=no')).toBe('');
  expect(project.git('show', `kairos/${runFor('bee')}:src/ape.js`)).toContain('bee');
});
