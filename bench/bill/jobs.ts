// Each job is one script of reads, edits and test runs. `prompts` gives it to a plain session, and `tasks` shares it
// out among Kairos's roles, which also read what they need and write their results.
import { edit, write } from '../../test/support/run.ts';
import { TEST_HEAD, testOf } from './project.ts';

const SOURCES = ['src/parse.js', 'src/check.js', 'src/sum.js', 'src/print.js'];
const OLD_TESTS = 'test/lines.test.js';
const NEW_TESTS = 'test/tax.test.js';

const CRITERIA = [
  [
    'reads a tax rate',
    "`parseLine('pen, 2, 150, 20%')` gives a line whose `tax` is 20",
    "assert.equal(parseLine('pen, 2, 150, 20%').tax, 20)",
  ],
  [
    'refuses a rate over 100',
    '`checkLine` throws a RangeError for a `tax` of 101',
    'assert.throws(() => checkLine({ quantity: 2, tax: 101 }), RangeError)',
  ],
  [
    'adds tax to the sum',
    '`sumLines` of two pens at 150 cents with 20% tax is 360',
    'assert.equal(sumLines([{ quantity: 2, cents: 150, tax: 20 }]), 360)',
  ],
  [
    'rounds tax for each line',
    '`sumLines` rounds each line to a whole cent: 99 cents at 7% is 106',
    'assert.equal(sumLines([{ quantity: 1, cents: 99, tax: 7 }]), 106)',
  ],
  [
    'prints the rate',
    '`printLine` ends with `20%` for a line with that rate',
    "assert.match(printLine({ name: 'pen', quantity: 2, cents: 150, tax: 20 }), / 20%/)",
  ],
];
const criteria = CRITERIA.map(([, text]) => ({ text, kind: 'new' }));
const files = [
  ['src/parse.js', 'Read an optional fourth field, the rate in percent'],
  ['src/check.js', 'Refuse a rate that is out of range'],
  ['src/sum.js', 'Add the tax to each line, and round it'],
  ['src/print.js', 'Show the rate of a line that has one'],
].map(([path, change]) => ({ path, kind: 'code', change }));

const ADD_TESTS = [
  write(NEW_TESTS, TEST_HEAD + CRITERIA.map(([title, , assertion]) => testOf(title, assertion)).join('')),
];
const ADD_CODE = [
  edit('src/parse.js', 'const [name, quantity, cents] =', 'const [name, quantity, cents, rate] ='),
  edit(
    'src/parse.js',
    'cents: Number(cents) };',
    'cents: Number(cents), ...(rate && { tax: Number.parseFloat(rate) }) };',
  ),
  edit(
    'src/check.js',
    '  return line;',
    "  if (line.tax > 100) throw new RangeError('The tax rate must be from 0 to 100.');\n  return line;",
  ),
  edit(
    'src/sum.js',
    'sum + line.quantity * line.cents',
    'sum + Math.round(line.quantity * line.cents * (1 + (line.tax ?? 0) / 100))',
  ),
  edit('src/print.js', "line.cents].join(' ')", "line.cents, ...(line.tax ? [`${line.tax}%`] : [])].join(' ')"),
];
const ADD_DOCS = [
  edit(
    'README.md',
    'A line is `name, quantity, cents`.',
    'A line is `name, quantity, cents`, with an optional tax rate from 0 to 100: `pen, 2, 150, 20%`.\nTax is added to each line, and rounded to a whole cent.',
  ),
];
const addTest = (title, assertion) =>
  edit(NEW_TESTS, "\ntest('reads a tax rate'", `${testOf(title, assertion)}\ntest('reads a tax rate'`);
/** Kairos's writer adds these when it is shown the gaps. The plain session writes them with the rest. */
const CLOSE_GAPS = [
  addTest('accepts a rate of 100', 'assert.equal(checkLine({ quantity: 2, tax: 100 }).tax, 100)'),
  addTest(
    'sums several lines',
    'assert.equal(sumLines([{ quantity: 2, cents: 150, tax: 20 }, { quantity: 2, cents: 5 }]), 370)',
  ),
];
const FINDING = 'checkLine lets a negative rate through, so `pen, 2, 150, -20%` lowers the total.';
const FIX_FINDING = [
  edit('src/check.js', 'line.tax > 100', 'line.tax < 0 || line.tax > 100'),
  addTest('refuses a negative rate', 'assert.throws(() => checkLine({ quantity: 2, tax: -1 }), RangeError)'),
];
const CHANGE = 'Print the word "tax" after the rate.';
const MAKE_CHANGE = [
  edit('src/print.js', '${line.tax}%`', '${line.tax}% tax`'),
  addTest('names the tax', "assert.match(printLine({ name: 'pen', quantity: 2, cents: 150, tax: 20 }), /% tax$/)"),
];
const sound = (checked) => ({
  summary: 'The change does what was asked, and I found no fault.',
  findings: [],
  checked,
});

export const FEATURE = {
  request:
    'Let an invoice line have a tax rate, such as "pen, 2, 150, 20%". Check it, add it to the sum, print it, and document it.',
  change: CHANGE,
  expected: ['src/print.js', '% tax'],
  prompts: [
    {
      search: 'Line',
      reads: [...SOURCES, OLD_TESTS, 'README.md'],
      edits: [...ADD_TESTS, ...CLOSE_GAPS, ...ADD_CODE, ...ADD_DOCS],
      tests: true,
    },
    { text: FINDING, edits: FIX_FINDING, tests: true },
    { text: CHANGE, edits: MAKE_CHANGE, tests: true },
  ],
  tasks: {
    impact: {
      search: 'Line',
      reads: [...SOURCES, OLD_TESTS],
      result: {
        summary: 'An optional tax rate touches the parsing, checking, summing and printing of a line, and the README.',
        kind: 'feature',
        files,
        domains: ['backend'],
        contract_change: true,
        criteria,
        reusable: 'checkLine (src/check.js:2) already throws a RangeError for a bad field, and the rate can follow it.',
        risks: [{ description: 'Rounding each line and rounding the total can differ by a cent.', impact: 'low' }],
      },
    },
    requirements: {
      reads: ['src/parse.js', 'README.md'],
      result: {
        summary: 'A line may carry a tax rate in percent, which is checked, added to the sum and printed.',
        scope:
          'One optional rate for each line. Rates for a whole invoice, and prices that include tax, are not part of this.',
        use_cases:
          'A seller writes `pen, 2, 150, 20%` and gets a total of 360 cents. Lines without a rate behave as before.',
        criteria,
        decisions: [{ text: 'Tax is rounded for each line', rationale: 'The printed lines then add up to the total.' }],
      },
    },
    architecture: {
      reads: SOURCES,
      result: {
        summary: 'Add an optional `tax` field to a line, and handle it in the four functions that touch lines.',
        selected:
          'A line gets `tax?: number`, in percent. parseLine sets it only where the text has a fourth field, so old lines keep their shape. sumLines rounds each line with Math.round.',
        behaviour_delta:
          'A fourth field was ignored, and is now the tax rate. It raises the sum, and is printed after the price.',
        api_contracts: "`parseLine('pen, 2, 150, 20%')` gives `{ name: 'pen', quantity: 2, cents: 150, tax: 20 }`.",
        errors: 'checkLine throws `RangeError: The tax rate must be from 0 to 100.`',
        domains: ['backend'],
        contract_change: true,
        test_first: true,
        decisions: [{ text: 'The rate is a field of the line', rationale: 'No signature has to change.' }],
      },
    },
    plan: {
      reads: [...SOURCES, OLD_TESTS],
      result: {
        summary: 'Write five tests in a new file, then change the four functions.',
        approach: 'Follow the design: one optional field, read in parseLine and used in the other three.',
        files: [...files, { path: NEW_TESTS, kind: 'test', change: 'One test for each criterion', new: true }],
        tests: CRITERIA.map(([title], index) => `AC-${index + 1} ${title}`),
      },
    },
    red: {
      reads: [OLD_TESTS],
      edits: ADD_TESTS,
      result: {
        summary: 'Test tax rates on lines',
        tests: CRITERIA.map(([title], index) => ({ criterion: `AC-${index + 1}`, titles: [title] })),
      },
    },
    green: { reads: SOURCES, edits: ADD_CODE, tests: true, result: { summary: 'Add tax rates to lines' } },
    'close-gaps': { edits: CLOSE_GAPS, tests: true, result: { summary: 'Test the limit, and several lines' } },
    review: [
      {
        reads: ['src/check.js', 'src/sum.js'],
        result: {
          summary: 'The rate is handled in all four places, but only its upper limit is checked.',
          findings: [
            {
              file: 'src/check.js',
              line: 4,
              impact: 'high',
              description: FINDING,
              fix: 'Refuse a rate below 0, and test it.',
            },
          ],
          checked: 'Each changed function, its callers, and lines without a rate.',
        },
      },
      { result: sound('What changed since my last look.') },
    ],
    'test-verification': { result: sound('Each criterion has a test with exact values.') },
    fix: [
      {
        reads: ['src/check.js', NEW_TESTS],
        edits: FIX_FINDING,
        tests: true,
        result: { summary: 'Refuse a negative tax rate' },
      },
      {
        reads: ['src/print.js', NEW_TESTS],
        edits: MAKE_CHANGE,
        tests: true,
        result: { summary: 'Name the tax in a printed line' },
      },
    ],
    documentation: [
      { reads: ['README.md'], edits: ADD_DOCS, result: { summary: 'Document tax rates' } },
      { result: { summary: 'The docs are still right' } },
    ],
  },
};

const FIX_BUG = [
  edit('src/check.js', 'line.quantity > 1', 'line.quantity >= 1'),
  edit(
    OLD_TESTS,
    "\ntest('sums lines'",
    `${testOf('accepts one item', 'assert.equal(checkLine({ quantity: 1 }).quantity, 1)')}\ntest('sums lines'`,
  ),
];
const BUG_FILES = ['src/check.js', OLD_TESTS];

export const BUG = {
  request: 'checkLine refuses a line with a quantity of 1.',
  expected: ['src/check.js', '>= 1'],
  prompts: [{ search: 'checkLine', reads: BUG_FILES, edits: FIX_BUG, tests: true }],
  tasks: {
    impact: {
      search: 'checkLine',
      reads: BUG_FILES,
      result: {
        summary: 'checkLine compares the quantity with > where it needs >= (src/check.js:3).',
        kind: 'bug',
        files: [
          { path: 'src/check.js', kind: 'code', change: 'Accept a quantity of 1' },
          { path: OLD_TESTS, kind: 'test', change: 'Test that' },
        ],
        domains: ['backend'],
        contract_change: false,
        criteria: [{ text: '`checkLine({ quantity: 1 })` gives the line back', kind: 'new' }],
      },
    },
    implement: {
      reads: BUG_FILES,
      edits: FIX_BUG,
      tests: true,
      result: { summary: 'Accept a quantity of 1', tests: [{ criterion: 'AC-1', titles: ['accepts one item'] }] },
    },
    review: { result: sound('The boundary at 0 and at 1.') },
  },
};
