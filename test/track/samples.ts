import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { NO_FINDINGS, result, write } from '../support/run.ts';

export const REQUEST = 'Price carts in cents';
export const TRACK = 'price-carts-in-cents';
export const RUN = `track_${TRACK}`;
export const ADR = `knowledge/adr/${TRACK}.md`;
export const FOLDER = `track/items/${TRACK}`;

export const ADR_TEXT = `# Price carts in cents

## Context

Floats lose cents.

## Decision

### D1: A total is whole cents

A cart's total is the sum of its prices, in whole cents.

### D2: A total is shown in dollars

A total is shown with a dollar sign and two decimals.

## Consequences

Callers convert at the edge.
`;

export const item = (id, text, anchor) => ({ id, text, adr_refs: [{ file: ADR, anchor }] });

export const SPEC = {
  title: 'Prices in cents',
  goal: [item('GO-01', 'Totals are exact', 'D1')],
  scope: { in_scope: [item('IN-01', 'Sum the prices', 'D1'), item('IN-02', 'Show a total in dollars', 'D2')] },
  acceptance_criteria: [item('AC-01', 'Prices 150 and 275 total 425', 'D1'), item('AC-02', '425 shows as $4.25', 'D2')],
};

const TSX = pathToFileURL(createRequire(import.meta.url).resolve('tsx')).href;

export const nodeTest = (title, module, name, assertion) =>
  `import assert from 'node:assert/strict';\nimport { test } from 'node:test';\nimport { ${name} } from '../src/${module}';\n\ntest('${title}', () => {\n  assert.equal(${assertion});\n});\n`;

const unitTest = (title, module, name, assertion) =>
  `import unittest\n\nfrom shop.${module} import ${name}\n\n\nclass Test(unittest.TestCase):\n    def ${title}(self):\n        self.assertEqual(${assertion})\n`;

/** Two parts in two layers, each with its entry, its source and its test. */
export const TYPESCRIPT = {
  files: {
    'package.json': JSON.stringify({ type: 'module', scripts: { test: `node --import ${TSX} --test test/*.test.ts` } }),
    'src/shop.ts': "export const shop: string = 'Corner';\n",
    'test/shop.test.ts': nodeTest('has a name', 'shop.ts', 'shop', "shop, 'Corner'"),
  },
  parts: [
    {
      name: 'total',
      file: 'src/total.ts',
      source: 'export const total = (prices: number[]): number => prices.reduce((sum, price) => sum + price, 0);\n',
      test: { file: 'test/total.test.ts', name: 'sums prices' },
      testSource: nodeTest('sums prices', 'total.ts', 'total', 'total([150, 275]), 425'),
    },
    {
      name: 'show',
      file: 'src/show.ts',
      source: "export function show(cents: number): string {\n  return '$' + (cents / 100).toFixed(2);\n}\n",
      test: { file: 'test/show.test.ts', name: 'shows dollars' },
      testSource: nodeTest('shows dollars', 'show.ts', 'show', "show(425), '$4.25'"),
    },
  ],
};

export const PYTHON = {
  files: {
    '.gitignore': '__pycache__/\n',
    '.kairos-cfg/config': 'test: python3 -m unittest discover -s tests -t .\n',
    'shop/__init__.py': '',
    'shop/name.py': 'NAME = "Corner"\n',
    'tests/__init__.py': '',
    'tests/test_name.py': unitTest('test_has_a_name', 'name', 'NAME', 'NAME, "Corner"'),
  },
  parts: [
    {
      name: 'total',
      file: 'shop/total.py',
      source: 'def total(prices: list[int]) -> int:\n    return sum(prices)\n',
      test: { file: 'tests/test_total.py', name: 'test_sums_prices' },
      testSource: unitTest('test_sums_prices', 'total', 'total', 'total([150, 275]), 425'),
    },
    {
      name: 'show',
      file: 'shop/show.py',
      source: 'def show(cents: int) -> str:\n    return f"${cents / 100:.2f}"\n',
      test: { file: 'tests/test_show.py', name: 'Test.test_shows_dollars' },
      testSource: unitTest('test_shows_dollars', 'show', 'show', 'show(425), "$4.25"'),
    },
  ],
};

const LAYERS = ['domain', 'view'];

export const layersOf = ({ parts }) =>
  parts.map(({ name, file }, index) => ({
    layer: LAYERS[index],
    entries: [{ name, file, action: 'add', spec_refs: [`IN-0${index + 1}`] }],
  }));

export const planOf = ({ parts }) => ({
  summary: 'Two parts, side by side.',
  tasks: parts.map(({ name, file, test }, index) => ({
    id: `T${index + 1}`,
    description: `Write ${name}`,
    scope: LAYERS[index],
    paths: [file, test.file],
    covers: [`IN-0${index + 1}`, `AC-0${index + 1}`],
    entries: [`${LAYERS[index]}/${name}`],
    production_lines: 5,
    test_lines: 10,
  })),
});

export const taskIn = (brief) => Number([...brief.matchAll(/Your task, T(\d)/g)].at(-1)?.[1]) - 1;

export function building({ file, source, test, testSource, name }, index) {
  const bindings = [{ criterion: `AC-0${index + 1}`, tests: [test] }];
  return [{ tools: [write(file, source), write(test.file, testSource)] }, result({ summary: `Add ${name}`, bindings })];
}

/** The claims of a judge's brief, each with its evidence. */
export function claimsIn(brief) {
  let evidence = '';
  return [...brief.matchAll(/<data name="(?:Evidence|Claim (.*))">\n([^]*?)\n<\/data>/g)].flatMap(([, id, text]) => {
    if (!id) evidence = text;
    return id ? { id, claim: text, evidence } : [];
  });
}

/** A judge that passes every claim with a true quotation, but for what `ruling` gives. */
export const judging =
  (ruling = (_claim, _request): object | undefined => undefined) =>
  (request) =>
    result({
      verdicts: claimsIn(request.brief).map((claim) => ({
        id: claim.id,
        verdict: 'pass',
        quote: claim.evidence.slice(-30),
        ...ruling(claim, request),
      })),
    });

/** The tasks of a track in which nothing goes wrong. Spread it, and replace what the test is about. */
export const smoothTrack = (sample = TYPESCRIPT) => ({
  adr: result({ summary: 'Use cents.', text: ADR_TEXT }),
  'adr-diagnosis': result({ verdict: 'decision-preserved', reason: 'It keeps to the request.' }),
  spec: result(SPEC),
  types: result({ layers: layersOf(sample), over_ceiling: true }),
  'impl-plan': result(planOf(sample)),
  'track-task': ({ brief }) => building(sample.parts[taskIn(brief)], taskIn(brief)),
  judge: judging(),
  review: NO_FINDINGS,
});

export const COPIED = `export function discounted(lines: { cents: number; count: number }[], rate: number): number {
  let sum = 0;
  for (const line of lines) {
    if (line.count <= 0) continue;
    sum += line.cents * line.count;
  }
  if (sum > 10000) sum -= Math.round(sum * rate);
  return Math.max(sum, 0);
}
`;
