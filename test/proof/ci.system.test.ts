import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import { scratch, writeFiles } from '../support/project.ts';
import { github } from '../trackers/fakes/github.ts';
import { gitlab } from '../trackers/fakes/gitlab.ts';
import { closeServers, startFake } from '../trackers/fakes/server.ts';
import { addRemote } from '../trackers/fakes/services.ts';
import { ADD, ADDS, calculator, testFile, testOf } from './calculator.ts';

afterEach(closeServers);

const NEW_EXPECTATION = {
  'calc.mjs': ADD.replace('+', '*'),
  'test/calc.test.mjs': testFile(testOf('adds', 'add(2, 3)', 6)),
};

function onGitHub(event) {
  const folder = scratch();
  writeFiles(folder, { event: JSON.stringify(event), summary: '' });
  const env = {
    GITHUB_ACTIONS: 'true',
    GITHUB_EVENT_PATH: join(folder, 'event'),
    GITHUB_STEP_SUMMARY: join(folder, 'summary'),
  };
  return { env, summary: () => readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8') };
}

test('on GitHub, a clone of depth 1 is checked against the base, and text from the change stays text', async () => {
  const project = calculator({
    files: { 'test/a,b.test.mjs': testFile(testOf('100% ##[error]x ```', 'add(1, 1)', 2)) },
  });
  project.git('switch', '-qc', 'work');
  project.git('rm', '-q', 'test/a,b.test.mjs');
  project.write({
    'test/calc.test.mjs': testFile(ADDS, "test('loud', () => { throw new Error('\\n::add-mask::x'); });"),
  });
  project.commit();
  const cwd = scratch();
  project.git('clone', '-q', '--depth', '1', `file://${project.root}`, cwd);
  const { env, summary } = onGitHub({ pull_request: { base: { sha: project.base } } });

  const { code, stdout, stderr } = await project.start(['check'], { cwd, env }).finished;

  expect(code).toBe(1);
  const commands = `${stdout}${stderr}`.split('\n').filter((line) => /^\s*::|##\[/.test(line));
  expect(commands.filter((line) => !line.startsWith('::error file=') || line.includes('##['))).toEqual([]);
  expect(commands).toContainEqual(expect.stringMatching(/^::error file=test\/a%2Cb.test.mjs,line=\d+,title=.*100%25/));
  expect(summary()).toMatch(/^````\n[^]*test-deleted/m);
});

test('on GitHub, only a label that someone who can push put on this commit accepts a new expectation', async () => {
  const fake = await startFake(github);
  const project = calculator({ env: fake.env });
  addRemote(project, fake);
  project.write(NEW_EXPECTATION);
  project.commit();
  const label = { name: 'tests may change' };
  const exitCode = async (action, login) => {
    const pull_request = { base: { sha: project.base }, labels: [label] };
    const { env } = onGitHub({ action, label, sender: { login, type: 'User' }, pull_request });
    return (await project.start(['check'], { env }).finished).code;
  };
  expect([
    await exitCode('labeled', 'reader'),
    await exitCode('synchronize', 'mia'),
    await exitCode('labeled', 'mia'),
  ]).toEqual([1, 1, 0]);
});

test('on GitLab, findings go into a code quality report, and a label counts if it came after the last push', async () => {
  const fake = await startFake(gitlab);
  const project = calculator({ env: fake.env });
  addRemote(project, fake);
  project.write(NEW_EXPECTATION);
  project.commit();
  const request = { number: 7, labels: [], events: [] };
  fake.pulls.push(request);
  fake.label(request, 'tests may change');
  request.pushedAt = fake.now();
  const env = {
    GITLAB_CI: 'true',
    CI_MERGE_REQUEST_DIFF_BASE_SHA: project.base,
    CI_MERGE_REQUEST_IID: '7',
    CI_MERGE_REQUEST_LABELS: 'bug,tests may change',
  };
  const check = () => project.start(['check'], { env }).finished;

  expect((await check()).code).toBe(1);
  expect(JSON.parse(project.read('gl-code-quality-report.json'))).toMatchObject([
    {
      severity: 'critical',
      fingerprint: expect.any(String),
      location: { path: 'test/calc.test.mjs', lines: { begin: expect.any(Number) } },
    },
  ]);
  fake.label(request, 'tests may change');
  expect((await check()).code).toBe(0);
});
