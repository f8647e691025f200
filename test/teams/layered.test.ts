import { expect, test } from 'vitest';
import { changes, files, finding, inTurn } from '../flows/world.ts';
import { briefText, simulateTeam } from './world.ts';

const domains = ['backend', 'frontend'];
const file = (path, layer) => ({ path, layer, kind: 'code', change: 'Write' });
const CONTRACTS = {
  summary: 'Two layers.',
  approach: 'By contract',
  files: [file('api/', 'backend'), file('web/app.js', 'frontend'), file('api/a.test.js', 'backend')],
  contracts: { api: ['GET /a gives 200'], test: ['Import api/a.js'], pattern: ['ESM'] },
};
const miss = (field) => ({ mismatches: [{ layer: 'frontend', field, expected: 'id', found: 'key' }] });
const done = { summary: 'Done' };

function layered(hooks = {}, input = {}) {
  const verify = (input, count) => ({ ...done, ...hooks.verify?.(input, count) });
  const world = {
    impact: { files: files(3), domains },
    architecture: { domains },
    'layered gate': { option: 'layered' },
    contracts: CONTRACTS,
    red: { writes: ['api/a.test.js'] },
    layer: ({ role }) => ({ ...done, writes: [role === 'teammate-backend' ? 'api/a.js' : 'web/app.js'] }),
    scope: { ...done, fixes: [{ layer: 'frontend', task: 'Read id' }] },
    ...hooks,
    verify,
  };
  return simulateTeam(world, input);
}
const team = ({ calls }) =>
  calls.filter(({ role }) => /lead|teammate/.test(role)).map(({ role, task }) => `${role.split('-')[1]} ${task}`);
const FIRST_PASS = ['lead contracts', 'tests red', 'backend layer', 'frontend layer', 'lead verify'];

test('it is offered by its rule, and a plain approval keeps the single agent', async () => {
  const plain = await layered({ 'layered gate': {} });
  expect([plain.asked.includes('layered'), team(plain)]).toEqual([true, []]);
  const oneLayer = await layered({ impact: { files: files(3) } });
  const codeFirst = await layered({ impact: { files: files(1), domains } });
  expect([...oneLayer.asked, ...codeFirst.asked]).not.toContain('layered');
});

test('a pipeline that names the lead still waits for a yes, even for a small change', async () => {
  const request = 'Add a thing\n\n## KAIROS Pipeline\nAdd: implementer-lead-agent';
  const run = await layered({ impact: { files: files(1) }, 'layered gate': 'wait' }, { request });
  expect(run.waiting).toMatchObject({ id: 'layered', clear: false, options: [{ id: 'layered' }, { id: 'single' }] });
  const declined = await layered({ 'layered gate': { option: 'single' } }, { request });
  expect(declined.feature.implementer).toBe('implementer-tdd');
});

test("a correction at the lead's plan gate hands its plan to a single agent", async () => {
  const run = await layered({ 'plan gate': inTurn(changes('add implementer-coder')) });
  expect([team(run), run.call('implement').role]).toEqual([['lead contracts'], 'implementer-coder']);
});

test('RED runs alone, the layers in scope side by side, and none of them may write a test', async () => {
  const run = await layered();
  expect(team(run)).toEqual(FIRST_PASS);
  const [backend, frontend] = [run.call('layer', 0), run.call('layer', 1)];
  expect(backend.paths).toEqual({ allow: ['api/'], deny: ['api/a.test.js'] });
  expect([backend.commit === frontend.commit, backend.worktree === frontend.worktree]).toEqual([true, false]);
  expect(briefText(frontend)).toContain('API-1 — GET /a gives 200');
  expect(run.texts['03-verify.md']).toContain('verdict: pass');
  expect(run.outcome.result).toBe('verified');
});

test('a mismatch goes to its layer alone, then REFACTOR and CLOSE follow', async () => {
  const run = await layered({ verify: inTurn(miss('API-1'), { tidy: [{ layer: 'backend', task: 'Rename' }] }) });
  expect(team(run).slice(5)).toEqual(['frontend layer', 'lead verify', 'backend layer', 'lead verify']);
  expect(briefText(run.call('layer', 2))).toContain('Meet API-1: id');
  expect(run.texts['03-verify.md']).toContain('stage: close');
});

test('a layer that misses the same field twice is not asked a third time', async () => {
  const verify = inTurn(miss('API-1'), miss('api 1 (the id)'), miss('API-1'));
  const run = await layered({ verify, 'layers gate': 'wait' });
  expect(team(run).slice(5)).toEqual(['frontend layer', 'lead verify']);
  expect(run.waiting.attention[0]).toMatch(/^frontend has missed .* 2 times/);
  expect(run.texts['03-verify.md']).toContain('verdict: human');

  const advised = await layered({ verify, 'layers gate': inTurn(changes('Use row.id')) });
  expect(briefText(advised.call('layer', 3))).toContain('Use row.id');
  expect(advised.feature.ledger.acceptedRisks).toEqual([expect.stringContaining('frontend misses API-1')]);
});

test('new mismatches stop after two fix rounds', async () => {
  const run = await layered({ verify: (_, count) => miss(`API-${count + 1}`), 'layers gate': 'wait' });
  expect(run.tasks.filter((task) => task === 'verify')).toHaveLength(3);
  expect(run.waiting.attention[0]).toBe('2 fix rounds have not settled it.');
});

test('Escalate on a contract divergence returns to the architect, and the lead plans again', async () => {
  const mismatches = [{ description: 'The design has two id types', impact: 'medium' }];
  const run = await layered({ contracts: (_, count) => ({ ...CONTRACTS, ...(count === 0 && { mismatches }) }) });
  expect(run.gates.find(({ id }) => id === 'plan')).toMatchObject({
    clear: false,
    rows: [{ recommended: 'escalate' }],
  });
  expect(run.tasks.slice(2, 6)).toEqual(['contracts', 'architecture', 'contracts', 'red']);
  expect(briefText(run.call('architecture'))).toContain('Contract divergence: The design has two id types');
  expect(run.outcome.lines.join()).not.toContain('Still open');
});

test('a fix pass is scoped, fixed and closed, with no RED and no REFACTOR', async () => {
  const run = await layered({
    review: inTurn({ findings: [finding('high')] }),
    verify: inTurn({}, { tidy: [{ layer: 'backend', task: 'Rename' }] }),
  });
  expect(team(run)).toEqual([...FIRST_PASS, 'lead scope', 'frontend layer', 'lead verify']);
});

test("a person's edit moves a file to another layer", async () => {
  const name = '03-implementation-plan.md';
  const { texts } = await layered({ 'plan gate': 'wait' });
  const edited = texts[name].replace('| frontend | web/app.js |', '| DB | `web/app.js` |');
  const run = await layered({ 'plan gate': { edits: { [name]: edited } } });
  expect(run.calls.find(({ role }) => role === 'teammate-database').paths.allow).toEqual(['web/app.js']);
  expect(team(run)).not.toContain('frontend layer');
});
