import { expect, test } from 'vitest';
import { createProject } from '../support/project.ts';
import { createScriptedProject } from '../support/run.ts';
import { edited, finishedTrack } from './committed.ts';
import { ADR, FOLDER, REQUEST, RUN, smoothTrack, TRACK, TYPESCRIPT } from './samples.ts';

const finished = await finishedTrack();

test('all 18 capabilities are listed, on Claude, with their default efforts', async () => {
  const { json, code } = await createProject({}).kairos('capability', 'list', '--json');
  const routes = Object.fromEntries(
    json.capabilities.map((row) => [row.name, `${row.provider} ${row.model} ${row.effort}`]),
  );
  const on = (route, names) => Object.fromEntries(names.split(' ').map((name) => [name, `claude ${route}`]));
  expect(code).toBe(0);
  expect(routes).toMatchObject({
    ...on('opus high', 'orchestrator spec-designer type-designer impl-planner adr-editor adr-diagnoser'),
    ...on('opus high', 'rollback-diagnoser researcher reviewer'),
    ...on('opus medium', 'implementer review-fix-lead'),
    ...on('sonnet high', 'ref-verifier-chain1 ref-verifier-chain2 obligation-fulfillment-verifier waiver-verifier'),
    ...on('sonnet high', 'pr-reviewer dry-checker'),
    ...on('sonnet medium', 'dry-fix-lead'),
  });
});

test('status exits 1 on red and shows what changed in an ADR, and on yellow only when strict', async () => {
  const project = createProject(finished);
  const status = (...args) => project.kairos('track', 'status', ...args);
  expect(await status('--strict')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/spec item → decision +5 blue/),
  });

  // The blue result is cached now, and a file that appears must not be missed.
  project.write({ 'vitest.config.ts': "exclude: ['test/total.test.ts']" });
  expect((await status('--strict')).code).toBe(1);
  project.write({ 'vitest.config.ts': '' });

  project.write(edited(finished, 'spec.json', ({ goal }) => (goal[0].text = 'Totals are \u001b[2Jright')));
  expect((await status('--json')).json.tracks).toMatchObject([{ track: TRACK, color: 'yellow' }]);
  expect((await status('carts')).code).toBe(0);
  expect(await status('--strict')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`kairos track continue ${TRACK}`),
  });

  project.write({ [ADR]: finished[ADR].replace('two decimals', 'three decimals') });
  const { code, stdout } = await status('--all');
  expect(code).toBe(1);
  expect(stdout).toContain(`${ADR}: changed since Ada approved it`);
  expect(stdout).toMatch(/-A total is shown .* two decimals.\n *\+A total is shown .* three decimals/);
  expect(stdout).not.toContain('\u001b');
});

test('bad usage is refused before any run is made', async () => {
  const { [`${FOLDER}/impl-plan.json`]: _, ...unplanned } = finished;
  const project = createProject({ ...unplanned, 'empty.md': '\n', 'broken.md': '---\na: [\n---\n## D1 x' });
  project.write({ 'knowledge/adr/new.md': '## D1 x' });
  const refusals = {
    '--adr knowledge/adr/new.md': 'new.md is not committed',
    '': 'The request is empty',
    staus: '"staus" is no command of kairos track',
    'status carst': 'There is no track "carst"',
    '--adr none.md': 'there is no file none.md',
    '--adr empty.md': 'empty.md is empty',
    '--adr broken.md': "its front matter can't be read",
    implement: `First: kairos track impl-plan ${TRACK}`,
  };
  for (const [args, message] of Object.entries(refusals)) {
    const answer = await project.kairos('track', ...args.split(' ').filter(Boolean));
    expect(answer, args).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
  expect((await project.kairos('status', '--json')).json.runs).toEqual([]);
});

test('a TypeScript track runs from a request to a proven branch, and only a person approves its ADR', async () => {
  const project = await createScriptedProject(smoothTrack(), TYPESCRIPT.files);
  expect(await project.json('track', REQUEST, '--unattended')).toMatchObject({
    code: 3,
    gates: [{ id: 'adr' }],
    branch: null,
  });
  const run = await project.json('approve');
  expect(run).toMatchObject({ code: 0, id: RUN, outcome: { result: 'verified' } });
  expect(run.outcome.lines).toEqual(expect.arrayContaining(['Signals: 18 blue', '2 of 2 criteria proven by tests']));
  expect(
    project.model.requests
      .filter(({ role }) => role === 'reviewer')
      .map(({ model }) => /sonnet|opus/.exec(model)[0])
      .toSorted(),
  ).toEqual(['sonnet', 'sonnet']);
  expect(project.artifact('spec.md', RUN)).toContain('| AC-02 | 425 shows as $4.25 |');
  expect(project.git('status', '--porcelain')).toBe('?? .kairos/');

  expect((await project.json('merge')).code).toBe(0);
  expect(await project.json('track', 'status', '--strict')).toMatchObject({ code: 0, tracks: [{ color: 'blue' }] });
  expect(JSON.parse(project.read(`${FOLDER}/impl-plan.json`)).tasks.map(({ covers }) => covers)).toEqual([
    ['IN-01', 'AC-01'],
    ['IN-02', 'AC-02'],
  ]);
});
