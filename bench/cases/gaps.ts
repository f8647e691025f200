import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { needConda, needNpm } from '../../test/support/programs.ts';
import { createProject } from '../../test/support/project.ts';
import { median, milliseconds } from '../timing.ts';

const ORDERS = `export class Refused extends Error {}
export class SoldOut extends Refused {}

const FREE_FROM = 5000;

export function subtotal(lines) {
  let sum = 0;
  for (const line of lines) {
    if (line.quantity < 1) throw new Refused('A quantity is at least 1');
    sum += line.cents * line.quantity;
  }
  return sum;
}

export function discount(cents, coupon, today) {
  if (!coupon || coupon.expires < today) return 0;
  if (coupon.minimum > cents) return 0;
  return Math.min(Math.round((cents * coupon.percent) / 100), coupon.most ?? 2000);
}

export function shipping(cents, grams, express = false) {
  if (cents >= FREE_FROM && !express) return 0;
  const kilos = Math.ceil(grams / 1000);
  return (express ? 900 : 400) + kilos * 150;
}

export function reserve(stock, lines) {
  for (const { sku, quantity } of lines) {
    if ((stock.get(sku) ?? 0) < quantity) throw new SoldOut(sku);
  }
  for (const { sku, quantity } of lines) stock.set(sku, stock.get(sku) - quantity);
}

export function checkout(shop, lines, options = {}) {
  const goods = subtotal(lines);
  const off = discount(goods, options.coupon, shop.today);
  const grams = lines.reduce((sum, line) => sum + line.grams * line.quantity, 0);
  const postage = shipping(goods - off, grams, options.express);
  reserve(shop.stock, lines);
  const order = { id: shop.orders.length + 1, lines, total: goods - off + postage };
  shop.orders.push(order);
  return order;
}

export function largest(shop, count = 3) {
  return shop.orders
    .toSorted((a, b) => b.total - a.total || a.id - b.id)
    .slice(0, count)
    .map((order) => order.id);
}
`;

const CHECKS = [
  'expect(subtotal([mug(2), mug(1)])).toBe(3600)',
  'expect(() => subtotal([mug(0)])).toThrow(Refused)',
  'expect(discount(1000, { percent: 10, expires: 5, minimum: 0 }, 5)).toBe(100)',
  'expect(discount(1000, { percent: 10, expires: 4, minimum: 0 }, 5)).toBe(0)',
  'expect(discount(1000, { percent: 10, expires: 9, minimum: 1001 }, 5)).toBe(0)',
  'expect(discount(90000, { percent: 10, expires: 9, minimum: 0 }, 5)).toBe(2000)',
  'expect(shipping(6000, 100)).toBe(0)',
  'expect(shipping(6000, 1001, true)).toBe(1200)',
  'expect(() => checkout(shop(), [mug(10)])).toThrow(SoldOut)',
  'expect(checkout(shop(), [mug(3)])).toMatchObject({ id: 1, total: 4300 })',
  'const own = shop(); checkout(own, [mug(1)]); checkout(own, [mug(3)]); expect(largest(own)).toEqual([2, 1])',
];
const TESTS = `import { expect, test } from 'vitest';
import { checkout, discount, largest, Refused, shipping, SoldOut, subtotal } from '../src/orders.js';

const mug = (quantity) => ({ sku: 'mug', cents: 1200, grams: 400, quantity });
const shop = () => ({ today: 5, stock: new Map([['mug', 9]]), orders: [] });

${CHECKS.map((check, index) => `test('case ${index}', () => { ${check}; });`).join('\n')}
`;

function base() {
  const modules = [1, 2, 3, 4, 5, 6, 7].flatMap((number) => [
    [`src/m${number}.js`, `export const scale = (value) => value * ${number};\n`],
    [
      `test/m${number}.test.js`,
      `import { expect, test } from 'vitest';\nimport { scale } from '../src/m${number}.js';\ntest('scales', () => expect(scale(2)).toBe(${number * 2}));\n`,
    ],
  ]);
  const manifest = { type: 'module', main: 'src/orders.js', scripts: { test: 'vitest run' } };
  return {
    'package.json': JSON.stringify(manifest),
    '.gitignore': 'node_modules\n.stryker-tmp\n',
    ...Object.fromEntries(modules),
  };
}

/** The search for gaps in a 50-line feature, beside the suite and beside StrykerJS on the same file. */
export default async function measure() {
  // StrykerJS needs Node 22, so all three run the tests on it.
  needConda('node-22', 'nodejs=22');
  const modules = needNpm(
    'stryker',
    'vitest@4.1.12',
    '@stryker-mutator/core@10.3.0',
    '@stryker-mutator/vitest-runner@10.3.0',
  );
  const project = createProject(base(), { gaps: true });
  cpSync(modules, join(project.root, 'node_modules'), { recursive: true, verbatimSymlinks: true });
  const run = (...args) => execFileSync('npm', args, { cwd: project.root, env: project.env, stdio: 'pipe' });
  const rounds = Number(process.env.ROUNDS ?? 3);
  async function timed(act) {
    const times = [];
    for (let round = 0; round < rounds; round++) {
      // A new tree each time, so that nothing comes from a cache.
      project.write({ 'src/orders.js': `${ORDERS}// ${Math.random()}\n`, 'test/orders.test.js': TESTS });
      times.push(await act());
    }
    return median(times);
  }
  async function check(limit) {
    project.write({ '.git/kairos/config': `gap-time: ${limit}\n` });
    return (await project.kairos('check', '--json')).json;
  }

  let found;
  const suite = await timed(() => milliseconds(async () => run('test')));
  // The first check leaves the proof in the cache, so the second spends its time on the gaps.
  const gaps = await timed(() => check('off').then(() => milliseconds(async () => (found = await check('5m')))));
  const whole = await timed(() => milliseconds(() => check('5m')));
  const stryker = await timed(() =>
    milliseconds(async () =>
      run('exec', '--', 'stryker', 'run', '--testRunner=vitest', '--mutate=src/orders.js', '--reporters=clear-text'),
    ),
  );
  assert.ok(found.gaps.length > 0 && found.mutants.untried === 0, JSON.stringify(found));
  return [
    { measure: 'the suite', value: suite / 1000, unit: 's' },
    { measure: 'gaps: wrong versions settled', value: found.mutants.killed + found.mutants.survived },
    { measure: 'gaps: reported', value: found.gaps.length },
    { measure: 'gaps: time, in suites', value: gaps / suite, unit: 'x', atMost: 5 },
    { measure: 'gaps: time, against StrykerJS', value: gaps / stryker, unit: 'x', atMost: 0.33 },
    { measure: 'the whole check with gaps, in suites', value: whole / suite, unit: 'x' },
    { measure: 'StrykerJS, in suites', value: stryker / suite, unit: 'x' },
  ];
}
