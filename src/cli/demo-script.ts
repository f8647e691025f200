import type { Answer, Script, ToolUse } from '../hosts/scripted/script.ts';

export const DEMO_REQUEST = 'Fix the cart total: it ignores the quantity of each line';

const SOURCE = 'src/cart.js';
const TESTS = 'test/cart.test.js';
const TITLE = 'charges for every unit';
const LAST_TEST = "test('adds up the lines'";
const NEW_TEST = `test.skip('${TITLE}', () => {\n  assert.equal(total([{ cents: 250, quantity: 3 }]), 750);\n});\n\n`;
const GUARD = "  if (lines.some((line) => line.quantity < 1)) throw new RangeError('A quantity is at least 1');\n";
const refusal = (title: string, lines: string) =>
  `test('${title}', () => {\n  assert.throws(() => total([${lines}]), RangeError);\n});\n\n`;
const REFUSES = refusal('refuses a quantity of 0', '{ cents: 250, quantity: 0 }');
const REFUSES_LATER = refusal('refuses it in any line', '{ cents: 100, quantity: 1 }, { cents: 250, quantity: 0 }');
const BOUND = [{ criterion: 'AC-1', titles: [TITLE] }];

const read = (path: string): ToolUse => ({ name: 'read', input: { path } });
const edit = (path: string, from: string, to: string): ToolUse => ({ name: 'edit', input: { path, from, to } });
const answer = (result: object): Answer => ({ result: { result } });

/** Each task's replies, turn by turn. The first attempt leaves the bug in, and skips the test that would show it. The second leaves a gap. */
const TURNS: Record<string, Answer[]> = {
  impact: [
    { tools: [read(SOURCE), read(TESTS)] },
    answer({
      summary: 'total() adds each price once, whatever the quantity. One function changes.',
      kind: 'bug',
      files: [{ path: SOURCE, kind: 'code', change: 'Multiply each price by its quantity' }],
      domains: ['backend'],
      test_suite: true,
      contract_change: false,
      criteria: [{ text: 'Three units at 250 cents come to 750', kind: 'new' }],
    }),
  ],
  implement: [
    { tools: [read(SOURCE), read(TESTS)] },
    {
      tools: [
        edit(SOURCE, 'sum + line.cents', 'sum + line.cents + line.quantity - 1'),
        edit(TESTS, LAST_TEST, NEW_TEST + LAST_TEST),
      ],
    },
    answer({ summary: 'Count every unit, so that all tests pass', tests: BOUND }),
  ],
  fix: [
    { tools: [read(SOURCE), read(TESTS)] },
    {
      tools: [
        edit(SOURCE, 'line.cents + line.quantity - 1', 'line.cents * line.quantity'),
        edit(SOURCE, '  return lines', `${GUARD}  return lines`),
        edit(TESTS, 'test.skip(', `${REFUSES}test(`),
      ],
    },
    answer({ summary: 'Multiply each price by its quantity', tests: BOUND }),
  ],
  'close-gaps': [
    { tools: [read(TESTS)] },
    { tools: [edit(TESTS, LAST_TEST, REFUSES_LATER + LAST_TEST)] },
    answer({ summary: 'Test a bad quantity behind a good one' }),
  ],
  review: [answer({ summary: 'The total now counts every unit, and a test pins it.', findings: [] })],
};

export const demoScript =
  (delayMs: number): Script =>
  ({ task, turn }) => ({
    ...(TURNS[task]?.[turn] ?? {
      result: {
        blocked: { reason: 'The demo has a script only for approving each gate. Stop here, and start it again.' },
      },
    }),
    delayMs,
  });
