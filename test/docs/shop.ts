import { DEMO_REQUEST, demoScript } from '../../src/cli/demo-script.ts';
import { byTask, result, write } from '../support/run.ts';

export const ISSUE = { title: 'Fix the total of an empty line', description: 'A line with no price gives NaN.' };

const files = ['src/coupon.js', 'src/invoice.js', 'src/index.js'].map((path) => ({
  path,
  kind: 'code',
  change: 'New',
}));
const criteria = [
  { text: 'A 10% coupon takes 99 cents off 999', kind: 'new' },
  { text: 'The invoice shows the discount', kind: 'new' },
];
const titles = ['rounds the discount down', 'shows the discount', 'takes at most 100%'];
const tests = titles.map((title, index) => ({ criterion: `AC-${index + 1}`, titles: [title] }));

const TESTS = `import assert from 'node:assert/strict';
import { test } from 'node:test';
const shop = () => import('../src/index.js');
test('${titles[0]}', async () => assert.equal((await shop()).discount(999, 10), 99));
test('${titles[1]}', async () => assert.equal((await shop()).couponLine(500, 20), 'Coupon: -100'));
test('${titles[2]}', async () => {
  const { discount } = await shop();
  assert.equal(discount(500, 100), 500);
  assert.throws(() => discount(500, 101), RangeError);
});
`;
const SOURCES = [
  `export function discount(cents, percent) {
  if (percent > 100) throw new RangeError('At most 100%');
  return Math.floor((cents * percent) / 100);
}
`,
  "import { discount } from './coupon.js';\nexport const couponLine = (cents, percent) => `Coupon: -${discount(cents, percent)}`;\n",
  "export * from './coupon.js';\nexport * from './invoice.js';\n",
];

const scope = { domains: ['backend'], contract_change: true };
const design = {
  ...scope,
  summary: 'One function works out the discount, and the invoice shows it.',
  selected: 'A pure function',
  api_contracts: 'discount(cents, percent) gives whole cents, rounded down',
  test_first: true,
};
const amended = {
  reply: 'It now throws a RangeError.',
  criteria_changes: [{ id: 'AC-3', text: 'A percentage above 100 is refused', kind: 'new' }],
};

const coupons = byTask({
  impact: result({ ...scope, summary: 'The shop has no coupons.', kind: 'feature', files, criteria }),
  requirements: result({ summary: 'Customers can use a coupon.', scope: 'Percentages only', criteria }),
  architecture: ({ brief }) => result({ ...design, ...(brief.includes('above 100') && amended) }),
  plan: result({ summary: 'Three small modules, tests first.', approach: 'Directly', files }),
  red: [{ tools: [write('test/coupon.test.js', TESTS)] }, result({ summary: 'Test coupons', tests })],
  green: [
    { tools: files.map(({ path }, index) => write(path, SOURCES[index])) },
    result({ summary: 'Add percentage coupons', tests }),
  ],
  review: result({ summary: 'The rounding and the limit are right.', findings: [] }),
  'test-verification': result({ summary: 'Each criterion has a test that can fail.', findings: [] }),
  documentation: [
    { tools: [write('README.md', 'Coupons take a percentage off.\n')] },
    result({ summary: 'Describe coupons' }),
  ],
  ask: result({ answer: 'So that the shop never gives more than it promised.' }),
});

const issue = byTask({
  impact: result({
    summary: 'A line with no price makes the total NaN.',
    kind: 'bug',
    files: [{ path: 'src/cart.js', kind: 'code', change: 'Count it as 0' }],
    domains: ['backend'],
    contract_change: false,
    criteria: [{ text: 'A line with no price costs nothing', kind: 'new' }],
  }),
});

/** The model's replies for the guide. `command` gives the command that is running. */
export function shopScript(command) {
  let script;
  return (request) => {
    if (command().includes(DEMO_REQUEST)) script = demoScript(0);
    if (command().includes('coupons')) script = coupons;
    if (command().includes('watch')) script = issue;
    return script(request);
  };
}
