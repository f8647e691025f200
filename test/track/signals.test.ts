import { describe, expect, test } from 'vitest';
import { quotes } from '../../src/flows/track/rules/chain.ts';
import { syntaxOf } from '../../src/flows/track/rules/syntax.ts';
import { edited, finishedTrack, RELEASED, readingOf } from './committed.ts';
import { ADR, ADR_TEXT, FOLDER, PYTHON, TRACK, TYPESCRIPT } from './samples.ts';

const finished = await finishedTrack();

/** Every signal that is not blue, as `color link id: why`. */
async function trouble(texts) {
  const { signals } = await readingOf(texts);
  return signals
    .filter(({ color }) => color !== 'blue')
    .map(({ color, link, id, why }) => `${color} ${link} ${id}: ${why}`);
}
const redIn = async (texts) => (await trouble(texts)).filter((line) => line.startsWith('red'));
const inSpec = (change) => edited(finished, 'spec.json', ({ scope }) => change(scope.in_scope[0]));
const inEntry = (change) => edited(finished, 'domain-types.json', ({ entries }) => change(entries[0]));

test.each([
  ['TypeScript', TYPESCRIPT],
  ['Python', PYTHON],
])('a finished %s track is all blue', async (_, sample) => {
  const { signals } = await readingOf(await finishedTrack({ sample }));
  expect(signals.map(({ color }) => color)).toEqual(Array(18).fill('blue'));
});

test('line ends and trailing spaces change no signal', async () => {
  const saved = Object.entries(finished).map(([path, text]) => [path, `${text.replaceAll('\n', '\r\n')}\r\n`]);
  expect(await trouble(Object.fromEntries(saved))).toEqual([]);
  expect(await trouble({ ...finished, [ADR]: finished[ADR].replaceAll('\n', ' \n') })).toEqual([]);
});

describe('red names the item', () => {
  test.each([
    [
      'a decision that is not there',
      inSpec((item) => (item.adr_refs[0].anchor = 'D9')),
      `spec IN-01: it cites ${ADR}#D9, and there is no such decision`,
    ],
    [
      'an ADR that is not there',
      inSpec((item) => (item.adr_refs[0].file = 'knowledge/adr/gone.md')),
      'spec IN-01: it cites knowledge/adr/gone.md#D1, and there is no such file',
    ],
    [
      'a file that is no ADR',
      inSpec((item) => (item.adr_refs[0].file = '../../README.md')),
      'spec IN-01: it cites ../../README.md#D1, and decisions are kept in knowledge/adr/*.md',
    ],
    ['an item with no ground', inSpec((item) => (item.adr_refs = [])), 'spec IN-01: it cites nothing'],
    [
      'an entry for no item',
      inEntry((entry) => (entry.spec_refs[0].anchor = 'IN-09')),
      'types domain/total: it cites IN-09, which is no item of the spec',
    ],
    [
      'an uncovered item',
      edited(finished, 'impl-plan.json', ({ tasks }) => tasks[1].covers.shift()),
      'plan IN-02: no task covers it',
    ],
    [
      'an entry that no task owns',
      edited(finished, 'impl-plan.json', ({ tasks }) => (tasks[1].entries = [])),
      'plan view/show: no task owns it',
    ],
    [
      'a task that waits for itself',
      edited(finished, 'impl-plan.json', ({ tasks }) => (tasks[1].depends_on = ['T2'])),
      'plan T2: it waits for tasks that depend on each other',
    ],
    [
      'a dependency on no task',
      edited(finished, 'impl-plan.json', ({ tasks }) => (tasks[0].depends_on = ['T9'])),
      'plan T1: it depends on T9, which is no task',
    ],
    [
      'an edited ADR',
      { ...finished, [ADR]: finished[ADR].replace('Floats lose', 'Floats drop') },
      `adr ${ADR}: changed since Ada approved it`,
    ],
    [
      'a type that was never written',
      { ...finished, 'src/total.ts': '// export const total\n' },
      'code domain/total: src/total.ts does not declare total',
    ],
    [
      'a file that was never written',
      { ...finished, 'src/total.ts': undefined },
      'code domain/total: there is no file src/total.ts to declare total',
    ],
    [
      'a renamed test',
      { ...finished, 'test/show.test.ts': "test('other', () => {});\n" },
      'tests AC-02: test/show.test.ts has no test named "shows dollars"',
    ],
    [
      'an unbound criterion',
      edited(finished, 'test-bindings.json', ({ criteria }) => delete criteria['AC-01']),
      'tests AC-01: it has no test and no waiver',
    ],
    [
      'an invented quotation',
      edited(RELEASED, 'verdicts.json', ({ verdicts }) => (verdicts[1].quote = 'in any currency')),
      'spec IN-01: ref-verifier-chain1 did not settle it: its quotation does not occur in the evidence: "in any currency"',
    ],
    [
      'a failed verdict',
      edited(finished, 'verdicts.json', ({ verdicts }) =>
        Object.assign(verdicts[1], { verdict: 'fail', reason: 'It adds a limit.' }),
      ),
      'spec IN-01: ref-verifier-chain1 fails it: It adds a limit.',
    ],
  ])('%s', async (_, texts, line) => {
    expect(await redIn(texts)).toEqual([`red ${line}`]);
  });

  test('two items with one id', async () => {
    expect(await redIn(inSpec((item) => (item.id = 'GO-01')))).toContain('red spec GO-01: two items have this id');
  });

  test('a superseded decision', async () => {
    const adrText = `---\ndecisions:\n  - { id: D2, status: superseded }\n---\n${ADR_TEXT}`;
    expect(await redIn(await finishedTrack({ adrText }))).toEqual(
      ['IN-02', 'AC-02'].map((id) => `red spec ${id}: it cites ${ADR}#D2, which is superseded`),
    );
  });

  test('a file that cannot be read, and nothing that rests on it', async () => {
    expect(await trouble({ ...finished, [`${FOLDER}/spec.json`]: '{\n"a": 1,\n}' })).toEqual([
      expect.stringMatching(/^red spec .*spec.json: line 3: this is not valid JSON/),
    ]);
    expect(await trouble(inEntry((entry) => (entry.file = '../outside.ts')))).toEqual([
      `red types ${FOLDER}/domain-types.json: entries.0.file: must be relative to the project root`,
    ]);
    expect(await trouble(inSpec((item) => delete item.text))).toEqual([
      expect.stringMatching(/spec.json: scope.in_scope.0.text: /),
    ]);
    const mistyped = edited(finished, 'spec.json', (spec) => (spec.constraint = [{ id: 'CN-01', text: 'No floats' }]));
    expect(await trouble(mistyped)).toEqual([expect.stringMatching(/spec.json: constraint: items go in /)]);
  });
});

describe('yellow', () => {
  test('an informal ground, even beside a citation', async () => {
    const texts = inSpec((item) => (item.informal_grounds = [{ kind: 'discussion', summary: 'said at lunch' }]));
    expect(await trouble(texts)).toEqual(['yellow spec IN-01: it rests on what is not recorded: said at lunch']);
  });

  test('a changed item reopens its own verdict, its entry and its task, and no others', async () => {
    expect(await trouble(inSpec((item) => (item.text = 'Add the prices up')))).toEqual([
      'yellow spec IN-01: not judged as it now stands',
      `yellow carried ${TRACK}.md#D1: not judged as it now stands`,
      'yellow types domain/total: not judged as it now stands',
      'yellow plan T1: what it was built from has changed',
      'yellow code domain/total: not built yet',
      'yellow tests AC-01: not built yet',
    ]);
  });

  test('a changed test is judged again, and its neighbours are not', async () => {
    const file = 'test/total.test.ts';
    expect(await trouble({ ...finished, [file]: `${finished[file]}\ntest('more', () => {});\n` })).toEqual([]);
    expect(await trouble({ ...finished, [file]: finished[file].replace('425', '424') })).toEqual([
      'yellow tests AC-01: not judged as it now stands',
    ]);
  });
});

test('a quotation must occur in the evidence', () => {
  const evidence = 'A total is **whole\ncents**, never a “float”.';
  expect(quotes(evidence, 'total is whole cents, never a "float"')).toBe(true);
  expect(['total is whole dollars', 'A total … never', 'total', ' ', ''].some((quote) => quotes(evidence, quote))).toBe(
    false,
  );
});

test('a bound test that is skipped is red, and one that its runner may leave out must be judged again', async () => {
  const { file } = TYPESCRIPT.parts[0].test;
  const skipped = `${finished[file].replace("test('", "describe.skip('all', () => {\ntest('")}});\n`;
  expect(await trouble({ ...finished, [file]: skipped })).toEqual([
    expect.stringMatching(/^red tests AC-01: .*line 5/),
  ]);
  const settings = `export default { test: { exclude: [\n  '${file}',\n] } };`;
  expect(await trouble({ ...finished, 'vitest.config.ts': settings })).toEqual([
    expect.stringMatching(/^yellow tests AC-01/),
  ]);
});

test('a track that 0.1.0 finished is all blue as it is', async () => {
  const { signals } = await readingOf(RELEASED);
  expect(signals.map(({ color }) => color)).toEqual(Array(16).fill('blue'));
});

test('a reformatted test file changes no signal', async () => {
  const { file } = TYPESCRIPT.parts[0].test;
  const text = finished[file]
    .replaceAll("'", '"')
    .replaceAll(';', '')
    .replace('  assert.equal(', '\t// Sum.\n\tassert.equal(\n\t\t');
  expect(await trouble({ ...finished, [file]: text.replace('425)', '425,\n\t)') })).toEqual([]);
});

test.each([
  ['a.ts', "f('it\\'s', { 'a': 2.50 }, async x => x);", 'f(\n  "it\'s",\n  {a: 2.5},\n  async (x) => x,\n)', true],
  ['a.ts', 'const a = b + c;', 'const a = (\n  b +\n  c\n);', true],
  [
    'a.py',
    "def t():\n  assert f('a') == [1, 2]",
    'def t():\n    assert (\n        f("a") == [1, 2,]  # why\n    )',
    true,
  ],
  ['a.go', 'if a { f(1, 2) }', 'if a {\n\tf(\n\t\t1,\n\t\t2,\n\t)\n}', true],
  ['a.ts', "f('a  b')", "f('a b')", false],
  ['a.ts', 'return check();', 'return\ncheck();', false],
  ['a.ts', 'a = (b + c) * d', 'a = b + c * d', false],
  ['a.ts', 'f(`${a}`)', "f('${a}')", false],
  ['a.ts', 'check();', '// check();', false],
  ['a.py', 'for a in b:\n  f()\n  check()', 'for a in b:\n  f()\ncheck()', false],
  ['a.py', 'assert a == (1,)', 'assert a == (1)', false],
  ['a.py', 'assert a, "why"', 'assert (a, "why")', false],
])('in %s, %j and %j are the same syntax: %s', (path, one, other, isSame) => {
  expect(syntaxOf(path, one) === syntaxOf(path, other)).toBe(isSame);
});
