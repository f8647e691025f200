import { ADD_TEST, edit, FIX_CODE, IMPACT, NO_FINDINGS, QUICK_FIX, read, result, WRITTEN, write } from './run.ts';

const READ = { tools: [read('src/math.js')] };

/** Every task of the feature pipeline on SAMPLE. With `Size: XL` in the request, all but the triage and the release plan run. */
export const WHOLE_PIPELINE = {
  ...QUICK_FIX,
  triage: result({
    summary: 'Reproduced.',
    reproduced: 'yes',
    severity: 'high',
    root_cause: 'The wrong operator',
    recommended_entry: 'quick-fix',
  }),
  requirements: result({
    summary: 'Sums are right.',
    scope: 'add()',
    criteria: IMPACT.criteria,
    constraints: [{ text: 'A person tries AC-1', category: 'VERIFICATION' }],
  }),
  architecture: result({
    summary: 'One operator.',
    selected: 'Use +',
    domains: ['auth'],
    contract_change: true,
    test_first: true,
  }),
  plan: result({
    summary: 'Test, then fix.',
    approach: 'Directly',
    files: IMPACT.files,
    tests: ['AC-1 adds two numbers'],
  }),
  red: [{ tools: [ADD_TEST] }, result({ ...WRITTEN, summary: 'Test that add adds' })],
  green: [READ, { tools: [FIX_CODE] }, result({ ...WRITTEN, tidy: ['Name the parameters'] })],
  refactor: [
    READ,
    { tools: [edit('src/math.js', '(a, b) => a + b', '(left, right) => left + right')] },
    result({ summary: 'Name the parameters' }),
  ],
  'security-review': NO_FINDINGS,
  'test-verification': NO_FINDINGS,
  'qa-plan': result({
    summary: 'One case.',
    cases: [{ title: 'Add by hand', setup: 'None', steps: ['Call add(2, 3)'], expected: '5' }],
  }),
  'release-plan': result({
    summary: 'Publish.',
    steps: ['npm publish'],
    rollback: 'Publish the last version',
    constraints_met: ['C1'],
  }),
  documentation: [{ tools: [write('README.md', '`add` adds.\n')] }, result({ summary: 'Document add' })],
};
