import { expect, test } from 'vitest';
import { chooseImplementer, decide } from '../../src/flows/feature/rules/derivation.ts';
import { gatePolicy, SIGNALS } from '../../src/flows/feature/rules/gate-policy.ts';
import { autoFixBudget, effortOf, sizeOf } from '../../src/flows/feature/rules/size.ts';

const QUIET = {
  effort: 'medium',
  domains: ['backend'],
  contractChange: false,
  changesCode: true,
  written: ['src/a.js'],
  constraints: [],
};
const design = (more) => ({ design: { testFirst: true, threats: 0, behaviourDelta: false, ...more } });
const tested = { written: ['src/a.js', 'src/a.test.js'], manualQa: true };
const pipeline = (more = {}) => ({ skip: [], add: [], ...more });

test.each([
  ['pm', { effort: 'simple_fix' }, false],
  ['pm', {}, 'a medium change'],
  ['architect', {}, false],
  ['architect', { effort: 'significant_rework' }, 'a large change'],
  ['architect', { domains: ['db'] }, 'db domain'],
  ['architect', { domains: ['auth'] }, 'auth domain'],
  ['architect', { contractChange: true }, 'a contract changes'],
  ['architect', { domains: undefined }, 'unknown'],
  ['architect', { contractChange: undefined }, 'unknown'],
  ['architect', { effort: 'simple_fix', contractChange: true }, false],
  ['implementer', {}, 'changes code'],
  ['implementer', { changesCode: false }, false],
  ['code-reviewer', { written: [] }, 'an implementer runs'],
  ['code-reviewer', { changesCode: false }, 'the diff has a file'],
  ['code-reviewer', { changesCode: false, written: [] }, false],
  ['test-verifier', {}, false],
  ['test-verifier', tested, 'test file'],
  ['test-verifier', { ...tested, effort: 'simple_fix' }, false],
  ['security-reviewer', {}, false],
  ['security-reviewer', { domains: ['auth'] }, 'auth domain'],
  ['security-reviewer', { domains: ['integrations'] }, 'integrations domain'],
  ['security-reviewer', { domains: undefined }, 'unknown'],
  ['security-reviewer', { constraints: ['SECURITY'] }, 'SECURITY'],
  ['security-reviewer', { constraints: ['PRIVACY'] }, 'PRIVACY'],
  ['security-reviewer', { constraints: ['COMPLIANCE'] }, 'COMPLIANCE'],
  ['security-reviewer', design({ threats: 1 }), 'threat model'],
  ['security-reviewer', { written: ['src/loginForm.js'] }, 'auth domain'],
  ['security-reviewer', { written: ['src/loginForm.js'], ...design() }, false],
  ['qa-plan', {}, false],
  ['qa-plan', tested, false],
  ['qa-plan', { constraints: ['VERIFICATION'] }, 'VERIFICATION'],
  ['qa-plan', { manualQa: true }, 'no test'],
  ['qa-plan', { ...tested, manualCriterion: true }, 'manual'],
  ['qa-plan', { ...tested, uncoveredForQa: true }, 'uncovered'],
  ['qa-plan', { ...tested, domains: ['frontend'] }, 'frontend'],
  ['release-planner', {}, false],
  ['release-planner', { written: ['app/migrations/0002.py'] }, 'migration'],
  ['release-planner', { written: ['.github/workflows/ci.yml'] }, 'CI file'],
  ['release-planner', { written: ['.env.example'] }, 'template'],
  ['release-planner', { written: ['package.json'] }, 'manifest'],
  ['release-planner', { written: ['Cargo.lock'] }, 'lockfile'],
  ['documentation', {}, false],
  ['documentation', { contractChange: true }, 'contract'],
  ['documentation', design({ behaviourDelta: true }), 'behaviour'],
])('%s on %j: %s', (role, facts, reason) => {
  const { runs, rule } = decide(role, { ...QUIET, ...facts }, pipeline());
  expect(runs).toBe(reason !== false);
  if (reason) expect(rule).toContain(reason);
});

test('a skip beats an addition, which beats the area, which beats the rule', () => {
  const runs = (choices) => decide('pm', QUIET, pipeline(choices)).runs;
  expect(runs({ areas: ['review'] })).toBe(false);
  expect(runs({ areas: ['review'], add: ['pm'] })).toBe(true);
  expect(runs({ add: ['pm'], skip: ['pm'] })).toBe(false);
});

test.each([
  [{}, {}, 'tdd'],
  [{ testSuite: false, ...design() }, {}, 'coder'],
  [{ effort: 'simple_fix' }, {}, 'coder'],
  [design({ testFirst: false }), {}, 'coder'],
  [design(), {}, 'tdd'],
  [{ testSuite: false }, { add: ['implementer-tdd'] }, 'tdd'],
  [{}, { checklist: ['implementer-coder'] }, 'coder'],
  [{}, { skip: ['implementer-tdd'] }, 'coder'],
])('the implementer on %j and %j is %s', (facts, choices, name) => {
  expect(chooseImplementer({ ...QUIET, ...facts }, pipeline(choices)).role).toBe(`implementer-${name}`);
});

test.each([
  [1, 0, [], 'XS'],
  [2, 0, [], 'S'],
  [3, 0, [], 'M'],
  [1, 1, [], 'M'],
  [1, 0, ['schema'], 'M'],
  [7, 0, [], 'L'],
  [1, 2, [], 'L'],
  [11, 0, [], 'XL'],
  [1, 0, ['auth'], 'XL'],
])('%i production files, %i endpoints and %j are size %s', (count, endpoints, traits, size) => {
  const paths = Array.from({ length: count }, (_, index) => `src/${index}.js`);
  expect(sizeOf([...paths, 'README.md', 'test/a.js', 'yarn.lock'], endpoints, traits)).toBe(size);
});

test.each([
  [{ effort: 'medium', size: 'XL' }, { size: 'XS' }, 'medium', 1],
  [{ size: 'XL' }, { size: 'XS' }, 'significant_rework', 0],
  [{}, { size: 'XS', fullPipeline: true }, 'medium', 1],
  [{}, { size: 'XL', fullPipeline: true }, 'significant_rework', 0],
  [{}, { size: 'S', label: 'XL' }, 'simple_fix', 1],
  [{ autoFix: 3 }, { label: 'XL' }, 'significant_rework', 3],
  [{ checklist: [] }, {}, 'medium', 0],
])('%j with estimates %j is %s, with %i automatic fixes', (choices, estimates, effort, budget) => {
  expect(effortOf(pipeline(choices), estimates).effort).toBe(effort);
  expect(autoFixBudget(pipeline(choices), effort)).toBe(budget);
});

test.each([
  ['triage', 'everyGate rowAsked question rerun notReproduced noRootCause notADefect'],
  ['requirements', 'everyGate rowAsked question rerun rework scopeDecision'],
  [
    'implementation',
    'everyGate rowAsked question rerun rework newConstraint failingTest fewerTests unplannedFile outgrown noReviewer',
  ],
])('the %s gate stops on exactly: %s', (gate, stops) => {
  expect(gatePolicy(gate, {}).continues).toBeDefined();
  const stopping = Object.keys(SIGNALS).filter((signal) => !gatePolicy(gate, { [signal]: true }).continues);
  expect(stopping.toSorted()).toEqual(stops.split(' ').toSorted());
});
