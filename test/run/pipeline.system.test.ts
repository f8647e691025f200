import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createScriptedProject, NO_FINDINGS, QUICK_FIX, REQUEST, RUN, result, SAMPLE } from '../support/run.ts';
import { WHOLE_PIPELINE } from '../support/pipeline.ts';

test("the whole pipeline leaves every artifact under KAIROS's names, and a branch that verifies", async () => {
  const project = await createScriptedProject(WHOLE_PIPELINE, { ...SAMPLE, '.kairos-cfg/config': 'qa-dir: docs/qa\n' });
  const done = await project.run(
    `${REQUEST}\n\n## KAIROS Pipeline\nSize: XL\nAdd: bug-triage, release-planner`,
    '--unattended',
  );
  expect(done).toMatchObject({ code: 0, outcome: { result: 'verified' } });
  expect(readdirSync(join(project.root, '.kairos', RUN))).toEqual([
    ...[
      '00b-impact',
      '00c-bug-triage',
      '01-requirements',
      '02-architecture',
      '03-implementation-plan',
      '03-implementation',
      '04-review',
      '04b-security-review',
      '05-test-verification',
      '05b-qa-plan',
      '06-deployment-plan',
      '06b-documentation',
      '_tracking',
      '_usage',
    ].map((name) => `${name}.md`),
    'ledger',
    'receipt.json',
  ]);
  expect(project.artifact('03-implementation.md')).toContain(
    'red_phase_verified: yes, green_phase_verified: yes, refactor_completed: yes',
  );
  expect(project.artifact('ledger/constraints.md')).toMatch(/C1 .* VERIFICATION .* ✓ resolved/);
  expect(project.git('diff', '--name-only', 'main', done.branch).split('\n')).toEqual([
    'README.md',
    `docs/qa/${RUN}.md`,
    'src/math.js',
    'test/add.test.js',
  ]);
  expect((await project.kairos('verify', done.branch, '--rerun')).code).toBe(0);
});

test("a colleague's branch is proven and reviewed, and only reported on", async () => {
  const findings = [
    { file: 'src/math.js', line: 1, impact: 'high', description: 'Still subtracts', fix: 'Add' },
    { file: 'src/math.js', line: 99, impact: 'low', description: 'Invented', fix: 'None' },
  ];
  const project = await createScriptedProject({
    review: result({ summary: 'No.', findings }),
    'security-review': NO_FINDINGS,
    'test-verification': NO_FINDINGS,
  });
  project.git('checkout', '-qb', 'theirs');
  project.write({ 'test/zero.test.js': SAMPLE['test/zero.test.js'].replace('test(', 'test.skip(') });
  const theirs = project.commit('Skip a test');
  project.git('checkout', '-q', 'main');
  const { code, stdout } = await project.kairos('review', 'theirs');
  expect(code).toBe(1);
  expect(stdout).toMatch(/test\/zero.test.js[\s\S]*I1 high src\/math.js:1: Still subtracts[\s\S]*no such file or line/);
  expect(project.git('for-each-ref', '--format=%(objectname)', 'refs/heads').split('\n')).toEqual([
    project.git('rev-parse', 'main'),
    theirs,
  ]);
});

test("a review-only run works on the current branch's diff, and fixes the rows that the person picks", async () => {
  const findings = [{ file: 'src/math.js', line: 1, impact: 'high', description: 'Subtracts', fix: 'Add' }];
  const project = await createScriptedProject({
    review: ({ call }) => (call ? NO_FINDINGS : result({ summary: 'No.', findings })),
    'security-review': NO_FINDINGS,
    'test-verification': NO_FINDINGS,
    fix: QUICK_FIX.implement,
  });
  project.git('checkout', '-qb', 'mine');
  project.write({ 'src/math.js': `${SAMPLE['src/math.js']}export const one = 1;\n` });
  project.commit();
  expect((await project.json('run', 'Look it over', '--areas', 'review', '--unattended')).gates).toMatchObject([
    { id: 'review' },
  ]);
  expect(project.briefs('review')[0]).toContain('+export const one = 1;');
  expect(project.tasks()).not.toContain('fix');
  expect(await project.json('approve')).toMatchObject({ state: 'done', outcome: { result: 'verified' } });
});

test('a later run reuses the context, the impact assessment, the triage and the lessons', async () => {
  const context = {
    summary: 'A sample.',
    stack: 'Node',
    layout: 'src',
    patterns: 'Arrow functions',
    conventions: 'ESM',
    testing: 'node --test',
  };
  const proposal = {
    title: 'Mind signs',
    pattern: 'Check every operator',
    context: 'c',
    decision: 'd',
    alternatives: 'a',
    consequences: 'q',
  };
  const project = await createScriptedProject({
    ...WHOLE_PIPELINE,
    context: result(context),
    retrospective: result({ summary: 'Smooth.', lessons: ['Mind the sign'] }),
    improvements: result({
      summary: 'One.',
      proposals: [
        { ...proposal, features: ['a_1', 'b_2', RUN] },
        { ...proposal, features: ['made_up', 'x_y', RUN] },
      ],
    }),
    audit: result({
      summary: 'Fine.',
      vulnerabilities: [{ package: 'imagined', severity: 'high', advisory: 'CVE', reachable: 'yes', fix: 'none' }],
    }),
  });
  for (const args of [['context'], ['impact', REQUEST], ['triage', REQUEST], ['audit']])
    expect((await project.kairos(...args)).code).toBe(0);
  expect(project.read('.kairos/_tech-debt.md')).toContain('nothing was scanned');
  expect(project.read('.kairos/_tech-debt.md')).not.toContain('imagined');

  expect((await project.kairos('improve')).stdout).toContain('the log has 0');
  project.write({ '.kairos/_lessons.md': '## Feature Log\n\n### a_1 — 2026-01-01\n\n### b_2 — 2026-02-01\n' });
  await project.kairos('retro', RUN);
  await project.kairos('improve');
  expect(readdirSync(join(project.root, '.kairos/decisions'))).toEqual(['ADR-001-mind-signs.md']);

  const paid = project.tasks().length;
  expect((await project.run(REQUEST, '--unattended')).state).toBe('done');
  expect(project.tasks().slice(paid)).toEqual(['implement', 'review']);
  expect(project.briefs('implement')[0]).toMatch(/Check every operator[\s\S]*Arrow functions[\s\S]*The wrong operator/);
});
