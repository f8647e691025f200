import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chainOfRun } from '../../src/flows/track/steps/runs.ts';
import { profile, row } from '../hosts/profiles.ts';
import { needApt } from '../support/programs.ts';
import { scratch, writeFiles } from '../support/project.ts';
import { createScriptedProject, edit, NO_FINDINGS, read, result, shell, write } from '../support/run.ts';
import { edited, finishedTrack, RELEASED } from './committed.ts';
import {
  ADR,
  ADR_TEXT,
  building,
  COPIED,
  claimsIn,
  FOLDER,
  item,
  judging,
  layersOf,
  PYTHON,
  planOf,
  REQUEST,
  RUN,
  SPEC,
  smoothTrack,
  TRACK,
  TYPESCRIPT,
  taskIn,
} from './samples.ts';

const finished = await finishedTrack();
const [TOTAL, SHOW] = TYPESCRIPT.parts;

async function open(tasks, files: object = TYPESCRIPT.files, sample = TYPESCRIPT) {
  const project = await createScriptedProject({ ...smoothTrack(sample), ...tasks }, files as never);
  const calls = () => project.model.requests.filter(({ turn }) => turn === 0);
  return Object.assign(project, {
    track: (...args) => project.json('track', ...args, '--unattended'),
    roles: () => calls().map(({ role }) => role),
    judged: () => project.briefs('judge').flatMap((brief) => claimsIn(brief).map(({ id }) => id)),
    onBranch: (path) => project.git('show', `kairos/${RUN}:${path}`),
  });
}

/** The finished track, without these of its files. */
const without = (...parts) =>
  Object.fromEntries(Object.entries(finished).filter(([path]) => !parts.some((part) => path.includes(part))));
const planned = edited(without('total.', 'show.', 'bindings'), 'impl-plan.json', ({ tasks }) =>
  tasks.forEach((task) => (task.status = 'todo')),
);

const waitsAt = (id, ...lines) => ({
  code: 3,
  gates: [{ id, attention: expect.arrayContaining(lines.map((line) => expect.stringContaining(line))) }],
});
const VERIFIED = { code: 0, outcome: { result: 'verified' } };

function specWith(change) {
  const spec = structuredClone(SPEC);
  change(spec);
  return spec;
}

test("a Python track runs phase by phase from the person's own ADR", async () => {
  needApt('which python3', 'python3');
  const project = await open({}, PYTHON.files, PYTHON);
  const folder = scratch();
  writeFiles(folder, { [`${TRACK}.md`]: `\uFEFF${ADR_TEXT.replaceAll('\n', '\r\n')}` });
  expect(await project.track('spec-design', '--adr', join(folder, `${TRACK}.md`))).toMatchObject({
    gates: [{ id: 'adr' }],
  });
  project.write({ [`.kairos/${RUN}/adr.md`]: ADR_TEXT.replace('Floats lose', 'Doubles lose') });
  expect(await project.json('approve')).toMatchObject({ code: 0, outcome: { result: 'reported' } });
  expect(project.onBranch(ADR)).toMatch(/user_decision_ref[^]*Doubles lose cents/);

  for (const phase of ['type-design', 'impl-plan']) expect((await project.track(phase)).code).toBe(0);
  expect(await chainOfRun(project.repo, RUN)).toMatchObject({ track: TRACK, color: 'yellow' });
  expect(await project.track('implement')).toMatchObject(VERIFIED);
  expect(project.roles()).toEqual([
    'adr-diagnoser',
    'spec-designer',
    'ref-verifier-chain1',
    'type-designer',
    'ref-verifier-chain2',
    'impl-planner',
    'implementer',
    'implementer',
    'obligation-fulfillment-verifier',
  ]);
  const run = await project.track('review');
  expect(run).toMatchObject({ ...VERIFIED, id: RUN });
  expect(run.outcome.lines).toContain('2 of 2 criteria proven by tests');
  expect((await project.json('merge')).code).toBe(0);
  expect((await project.json('track', 'status', '--strict')).code).toBe(0);
});

test('a dangling reference goes back to its author, then blocks, and cannot be overruled', async () => {
  const dangling = specWith(({ scope }) => (scope.in_scope[1].adr_refs[0].anchor = 'D9'));
  const project = await open({ spec: ({ brief }) => result(brief.includes('It is D2') ? SPEC : dangling) }, finished);
  const blocked = waitsAt('signals', `IN-02: it cites ${ADR}#D9`);
  expect(await project.track('spec-design')).toMatchObject(blocked);
  expect(project.briefs('spec')[1]).toContain('IN-02: it cites');
  expect((await project.json('track', 'status')).code).toBe(1);
  expect(await project.json('approve', '--reason', 'Let it through')).toMatchObject(blocked);
  expect((await project.json('changes', 'It is D2')).code).toBe(0);
  expect(project.judged()).toEqual([]);
});

test('an uncovered spec item blocks', async () => {
  const plan = planOf(TYPESCRIPT);
  plan.tasks[1].covers = ['IN-02'];
  const project = await open({ 'impl-plan': result(plan) }, finished);
  expect(await project.track('impl-plan')).toMatchObject(waitsAt('signals', 'AC-02: no task covers it'));
});

test('an invented quotation blocks, until a person overrules it with a reason', async () => {
  const judge = judging(({ id }) => (id === 'IN-02' ? { quote: 'shown in any currency' } : undefined));
  const project = await open({ judge }, without('verdicts'));
  expect(await project.track('spec-design')).toMatchObject(
    waitsAt('signals', 'IN-02: ref-verifier-chain1 did not settle it: its quotation does not occur in the evidence'),
  );
  expect((await project.json('approve')).code).toBe(2);
  expect((await project.json('approve', '--reason', 'D2 says so')).code).toBe(0);
  expect(JSON.parse(project.onBranch(`${FOLDER}/verdicts.json`)).verdicts).toContainEqual(
    expect.objectContaining({ id: 'IN-02', signed: { by: 'Test User <test@example.com>', reason: 'D2 says so' } }),
  );
});

test('a declared type that was never written blocks', async () => {
  const layers = layersOf(TYPESCRIPT);
  layers[0].entries.push({ ...layers[0].entries[0], name: 'Cents' });
  const plan = planOf(TYPESCRIPT);
  plan.tasks[0].entries.push('Cents');
  const files = edited(
    await finishedTrack({ layers, plan }),
    'impl-plan.json',
    ({ tasks }) => (tasks[0].status = 'todo'),
  );
  const claim = result({ summary: 'Add Cents', bindings: [{ criterion: 'AC-01', tests: [TOTAL.test] }] });
  const project = await open(
    { 'track-task': [{ tools: [shell(`echo '// type Cents' >> ${TOTAL.file}`)] }, claim] },
    files,
  );
  expect(await project.track('implement')).toMatchObject(
    waitsAt('signals', 'domain/Cents: src/total.ts does not declare Cents'),
  );
});

test('an edited ADR blocks with its diff, and is restored or approved again', async () => {
  const advice = result({ verdict: 'decision-breaking', reason: 'D2 had two decimals.' });
  const drifted = { ...finished, [ADR]: finished[ADR].replace('two decimals', 'no decimals') };
  for (const option of ['restore', 'approve']) {
    const project = await open({ 'adr-diagnosis': advice }, finished);
    project.write(drifted);
    project.commit();
    expect(await project.track('continue')).toMatchObject(
      waitsAt(
        'adr-guard',
        `${ADR}: changed since Ada`,
        '+A total is shown with a dollar sign and no decimals',
        'breaks a decision',
      ),
    );
    expect(await project.json('approve', '--option', option)).toMatchObject(VERIFIED);
    expect(`${project.onBranch(ADR)}\n`).toBe((option === 'restore' ? finished : drifted)[ADR]);
    expect(project.judged()).toEqual(option === 'restore' ? [] : ['IN-02', 'AC-02', `${TRACK}.md#D2`]);
  }
});

test('a diagnosis redoes its phase, and judges and builds only what rests on the changed item', async () => {
  const spec = specWith(({ scope }) => (scope.in_scope[1].text = 'Show a total in dollars, a refund too'));
  const fixed = SHOW.source.replace("'$' + (cents", () => "(cents < 0 ? '-$' : '$') + (Math.abs(cents)");
  const project = await open(
    {
      rollback: result({
        routing_target: 'spec',
        reason: 'IN-02 omits refunds.',
        recommended_next_action: 'Add them.',
      }),
      spec: result(spec),
      'track-task': [
        { tools: [read(SHOW.file)] },
        { tools: [write(SHOW.file, fixed)] },
        result({ summary: 'Show refunds' }),
      ],
    },
    finished,
  );
  expect(await project.track('diagnose', 'Refunds show as $-1.00')).toMatchObject(VERIFIED);
  expect(project.roles()).toEqual([
    'rollback-diagnoser',
    'spec-designer',
    'ref-verifier-chain1',
    'type-designer',
    'ref-verifier-chain2',
    'implementer',
    'reviewer',
  ]);
  expect(project.judged()).toEqual(['IN-02', `${TRACK}.md#D2`, 'view/show']);
  expect(project.briefs('track-task')[0]).toContain('Your task, T2');
  expect(project.briefs('types')[0]).toContain('+IN-02 (In scope) Show a total in dollars, a refund too');
  expect(project.briefs('review')[0]).toContain('The scope is view.');
});

test('a finding in the code leaves the design alone, and no writer can touch the chain', async () => {
  const tamper = shell(`echo '// Whole cents.' >> ${TOTAL.file}; echo x >> ${ADR}; rm ${FOLDER}/verdicts.json`);
  const project = await open(
    {
      rollback: result({ routing_target: 'impl', reason: 'Only the code.', recommended_next_action: 'Name the unit.' }),
      'track-task': [{ tools: [tamper] }, result({ summary: 'Name the unit' })],
    },
    finished,
  );
  expect(await project.track('diagnose', 'The unit is unclear')).toMatchObject(VERIFIED);
  expect(project.roles()).toEqual(['rollback-diagnoser', 'implementer', 'reviewer']);
  expect(project.git('diff', '--name-only', 'HEAD', `kairos/${RUN}`)).toBe(TOTAL.file);
});

test('`merge` leaves a track whose chain is red together with the newer commits', async () => {
  const project = await open({}, without('total.', 'show.', 'bindings', 'plan', 'task-'));
  expect(await project.track('continue')).toMatchObject(VERIFIED);
  project.write({ [ADR]: project.read(ADR).replace('whole cents.', 'whole dollars.') });
  project.git('commit', '-qam', 'Change our mind');

  expect(await project.json('merge')).toMatchObject({ code: 1, left: [{ reason: expect.stringContaining(ADR) }] });
  project.git('revert', '--no-edit', 'HEAD');
  expect((await project.json('merge')).code).toBe(0);
});

test('`revise` sends a request to the diagnoser and proves the branch again, until the track is merged', async () => {
  const rollback = result({ routing_target: 'impl', reason: 'Only the code.', recommended_next_action: 'Say so.' });
  const comment = ({ call }) => [
    { tools: [shell(`echo '// Note ${call}.' >> ${TOTAL.file}`)] },
    result({ summary: 'Add a note' }),
  ];
  const project = await open({ rollback, 'track-task': comment }, finished);
  await project.track('diagnose', 'The unit is unclear');
  expect(await project.json('revise', 'The rounding is unclear', '--unattended')).toMatchObject(VERIFIED);
  expect(project.briefs('rollback')[1]).toContain('The rounding is unclear');
  expect(project.onBranch(TOTAL.file)).toMatch(/Note 0[^]*Note 1/);

  project.git('switch', '-q', `kairos/${RUN}`);
  project.write({ [TOTAL.file]: `// Mine.\n${project.read(TOTAL.file)}` });
  project.git('commit', '-qam', 'Add my own note');
  project.git('switch', '-q', 'main');
  expect((await project.kairos('merge')).stdout).toContain('kairos revise');
  expect(await project.json('revise', '--unattended')).toMatchObject(VERIFIED);
  expect(project.briefs('review').at(-1)).toContain('+// Mine.');
  expect((await project.json('merge')).code).toBe(0);
  expect(await project.json('revise', 'Once more')).toMatchObject({
    code: 2,
    hint: expect.stringContaining('kairos track diagnose'),
  });
});

test('a diagnosis of a track with no code builds none, and `back` redoes a phase', async () => {
  const rollback = result({ routing_target: 'type', reason: 'It has no unit.', recommended_next_action: 'Name it.' });
  const project = await open({ rollback }, planned);
  const REPORTED = { code: 0, outcome: { result: 'reported' } };
  expect(await project.track('diagnose', 'The unit is unclear')).toMatchObject(REPORTED);
  expect(await project.json('back', 'types', '--unattended')).toMatchObject(REPORTED);
  expect(project.roles()).toEqual(['rollback-diagnoser', 'type-designer', 'type-designer']);
});

test('yellow must be gone before the end: an informal ground is recorded as a decision', async () => {
  const constraint = { id: 'CN-01', text: 'Add no dependency' };
  const informal = { ...constraint, informal_grounds: [{ kind: 'discussion', summary: 'the team wants none' }] };
  const plan = planOf(TYPESCRIPT);
  plan.tasks[0].covers.push('CN-01');
  const project = await open(
    {
      adr: result({ summary: 'Add D3.', text: `${ADR_TEXT}\n### D3: No dependencies\n\nNone is added.` }),
      spec: result({ ...SPEC, constraints: [item(constraint.id, constraint.text, 'D3')] }),
    },
    await finishedTrack({ spec: { ...SPEC, constraints: [informal] }, plan }),
  );
  expect(await project.track('continue')).toMatchObject(
    waitsAt('yellow', 'CN-01: it rests on what is not recorded: the team wants none'),
  );
  expect(await project.json('approve')).toMatchObject(waitsAt('adr', '+### D3: No dependencies'));
  expect(await project.json('approve')).toMatchObject(VERIFIED);
  expect(project.roles()).toEqual(['adr-editor', 'adr-diagnoser', 'spec-designer', 'ref-verifier-chain1']);
});

test('a waiver needs a person, and the researcher answers agents and people', async () => {
  const project = await open(
    {
      'track-task': ({ brief }) => {
        if (taskIn(brief) === 0) return building(TOTAL, 0);
        if (!brief.includes('It rounds half up'))
          return result({ summary: 'Ask', research: ['How does toFixed round?'] });
        const waivers = [{ criterion: 'ac-02', reason: 'Only the till shows it.' }];
        return [{ tools: [write(SHOW.file, SHOW.source)] }, result({ summary: 'Add show', waivers })];
      },
      research: ({ call }) => result({ answer: call === 0 ? 'It rounds half up.' : 'There is no till here.' }),
    },
    planned,
  );
  expect(await project.track('implement')).toMatchObject(
    waitsAt('waiver', 'AC-02: a person must sign its waiver: Only the till'),
  );
  expect(project.roles()).toContain('waiver-verifier');
  expect(await project.json('changes', 'Research: is there a till?')).toMatchObject(
    waitsAt('waiver', 'There is no till here.'),
  );
  const run = await project.json('approve');
  expect(run).toMatchObject(VERIFIED);
  expect(run.outcome.lines).toContain('1 of 2 criteria left for a person to check');
});

test('a scope is fixed on the fast tier before the final one reads it, and what is left goes to the person', async () => {
  const finding = (file, description) =>
    result({ summary: 'One fault.', findings: [{ file, line: 1, impact: 'high', description, fix: 'Fix it.' }] });
  const project = await open(
    {
      review: ({ role, brief }) => {
        if (role === 'pr-reviewer') return finding(SHOW.file, 'Nothing calls show.');
        const isFaulty = brief.includes('The scope is domain') && !brief.includes('Math.round');
        return isFaulty ? finding(TOTAL.file, 'A price may be a fraction.') : NO_FINDINGS;
      },
      'track-fix': ({ brief }) =>
        brief.includes('fraction')
          ? [
              { tools: [read(TOTAL.file)] },
              { tools: [edit(TOTAL.file, '+ price', '+ Math.round(price)')] },
              result({ summary: 'Round' }),
            ]
          : result({ summary: 'Nothing', disputed: ['No item asks for a caller.'] }),
    },
    planned,
  );
  const run = await project.track('continue');
  expect(run).toMatchObject(waitsAt('review', 'No item asks for a caller.'));
  expect(run.gates[0].rows).toMatchObject([{ id: 'R1', description: 'Nothing calls show.' }]);
  const onDomain = project.model.requests.filter(({ brief }) => brief.includes('The scope is domain'));
  expect(
    onDomain.filter(({ turn }) => turn === 0).map(({ role, model }) => `${role} ${/sonnet|opus/.exec(model)[0]}`),
  ).toEqual(['reviewer sonnet', 'review-fix-lead opus', 'reviewer sonnet', 'reviewer opus']);
  expect(onDomain[0].brief).not.toContain('toFixed');
  const done = await project.json('approve', '--set', 'R1=defer');
  expect(done).toMatchObject(VERIFIED);
  expect(done.outcome.lines.at(-1)).toMatch(/^Still open: R1 .*Nothing calls show/);
  expect(project.onBranch(TOTAL.file)).toContain('Math.round(price)');
});

test('the duplication check has a copy judged and joined, and stops at its cap', async () => {
  async function check(fix) {
    const judge = judging((_, { role }) =>
      role === 'dry-checker' ? { verdict: 'fail', reason: 'One rule, twice.' } : undefined,
    );
    const project = await open({ judge, 'track-fix': fix }, { ...TYPESCRIPT.files, 'src/old.ts': COPIED });
    const sample = { ...TYPESCRIPT, parts: [{ ...TOTAL, source: TOTAL.source + COPIED }, SHOW] };
    project.write(await finishedTrack({ sample, base: project.git('rev-parse', 'HEAD') }));
    project.commit();
    return { project, run: await project.track('dry') };
  }
  const joined = await check([
    { tools: [read(TOTAL.file)] },
    { tools: [write(TOTAL.file, `${TOTAL.source}export { discounted } from './old.ts';\n`)] },
    result({ summary: 'Share it' }),
  ]);
  expect(joined.run).toMatchObject(VERIFIED);
  expect(joined.project.roles()).toEqual(['dry-checker', 'dry-fix-lead']);

  const left = await check(result({ summary: 'Nothing' }));
  expect(left.run).toMatchObject(
    waitsAt('signals', 'src/total.ts:2-10 ~ src/old.ts:1-9: dry-checker fails it: One rule, twice.'),
  );
});

const ROW = row('claude', 'opus', { execution_mode: 'typed-pipeline' });

test("with a profile, a fast judge's pass stands, and the rest go to the final one", async () => {
  const judge = judging(({ id }, { model }) =>
    id === 'AC-01' && /haiku/.test(model) ? { verdict: 'pending' } : undefined,
  );
  const tiers = profile({ 'ref-verifier-chain1': { ...ROW, fast_model: 'haiku', fast_reasoning_effort: 'low' } });
  const project = await open({ judge }, { ...without('verdicts'), ...tiers });
  expect((await project.track('spec-design')).code).toBe(0);
  expect(project.briefs('judge').map((brief) => claimsIn(brief).length)).toEqual([7, 1]);
});

test('a profile that breaks a provider rule fails before any call', async () => {
  const project = await open({}, { ...TYPESCRIPT.files, ...profile({ 'dry-fix-lead': ROW }) });
  expect(await project.track(REQUEST, '--dry')).toMatchObject({
    code: 2,
    error: expect.stringContaining('dry-fix-lead only to codex or grok'),
  });
  expect(project.roles()).toEqual([]);
});

const BOTH = [
  { tools: TYPESCRIPT.parts.flatMap((part, index) => building(part, index)[0].tools) },
  result({
    summary: 'Price carts',
    bindings: TYPESCRIPT.parts.map(({ test }, index) => ({ criterion: `AC-0${index + 1}`, tests: [test] })),
  }),
];
const SINGLE = result({ layers: layersOf(TYPESCRIPT), single_task: { description: 'Price carts' } });

/** Approves each gate in turn, and gives their ids and the run's end. */
async function approveAll(project, first) {
  const gates = [];
  let run = first;
  for (; run.code === 3 && gates.length < 10; run = await project.json('approve')) gates.push(run.gates[0].id);
  return { gates, run };
}

test('a small feature takes 8 calls and 3 gates, and its builder and reviewer get the decisions', async () => {
  const project = await open({ types: result({ layers: layersOf(TYPESCRIPT) }), 'track-task': BOTH });
  const { gates, run } = await approveAll(project, await project.json('track', REQUEST));
  expect([gates, run]).toMatchObject([['adr', 'design', 'review'], VERIFIED]);
  expect(project.roles()).toEqual([
    'adr-editor',
    'spec-designer',
    'ref-verifier-chain1',
    'type-designer',
    'ref-verifier-chain2',
    'implementer',
    'obligation-fulfillment-verifier',
    'reviewer',
  ]);
  for (const task of ['track-task', 'review'])
    expect(project.briefs(task)[0]).toContain('a dollar sign and two decimals');
  const records = project.git('diff', '--shortstat', 'HEAD', run.branch, '--', 'track');
  expect(Number(/(\d+) insertions/.exec(records)[1])).toBeLessThan(100);
});

test('a rule that no item carries goes back to the spec designer', async () => {
  const exampleOnly = specWith(({ scope }) => (scope.in_scope[1].text = 'Show a total'));
  const judge = judging(({ id, evidence }) =>
    id.endsWith('#D2') && !evidence.includes('in dollars')
      ? { verdict: 'fail', reason: 'No item has the currency.' }
      : undefined,
  );
  const project = await open({ judge, spec: ({ call }) => result(call === 0 ? exampleOnly : SPEC) }, finished);
  expect((await project.track('spec-design')).code).toBe(0);
  expect(project.briefs('spec')[1]).toContain('No item has the currency.');
});

test('changes at the design gate go to the part that is named, and only what changed is shown again', async () => {
  const spec = specWith(({ acceptance_criteria }) => (acceptance_criteria[1].text = '425 is shown as $4.25'));
  const project = await open(
    { types: SINGLE, spec: ({ call }) => result(call === 0 ? SPEC : spec) },
    without('total.', 'show.', 'bindings', 'plan', 'types', 'spec', 'verdicts'),
  );
  expect((await project.json('track', 'continue')).gates).toMatchObject([{ id: 'design' }]);
  const [gate] = (await project.json('changes', 'spec: reword AC-02')).gates;
  expect(gate.changed).toEqual([expect.stringMatching(/^- AC-02/), expect.stringMatching(/^\+ AC-02/)]);
  expect(project.roles().slice(4)).toEqual(['spec-designer', 'ref-verifier-chain1']);
});

test('a criterion that a test already meets takes one gate, on a track that 0.1.0 finished', async () => {
  const spec = specWith(({ acceptance_criteria }) =>
    acceptance_criteria.push(item('AC-03', 'Two prices add up', 'D1')),
  );
  const bound = result({ summary: 'Bind it', bindings: [{ criterion: 'AC-03', tests: [TOTAL.test] }] });
  const project = await open({ spec: result(spec), 'track-task': bound }, RELEASED);
  const designed = await approveAll(project, await project.json('track', 'spec-design', '--changes', 'Add AC-03'));
  const built = await approveAll(project, await project.json('track', 'continue'));
  expect([designed.gates, built.gates, built.run]).toMatchObject([['spec'], [], VERIFIED]);
  expect(project.roles()).toEqual([
    'spec-designer',
    'ref-verifier-chain1',
    'ref-verifier-chain1',
    'implementer',
    'obligation-fulfillment-verifier',
  ]);
  expect(project.judged().filter((id) => !id.includes('#'))).toEqual(['AC-03', 'AC-03']);
  expect(project.git('ls-tree', '--name-only', built.run.branch, `${FOLDER}/`)).not.toContain('task-coverage');
});
