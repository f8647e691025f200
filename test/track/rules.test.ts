import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { adopt, parseAdr, withBody } from '../../src/flows/track/rules/adr.ts';
import { findClones } from '../../src/flows/track/rules/clones.ts';
import { packBatches } from '../../src/flows/track/rules/plan.ts';
import { declarationsIn } from '../../src/flows/track/rules/source.ts';
import { ADR_TEXT, COPIED } from './samples.ts';

describe('an ADR', () => {
  const grounds = (text) => parseAdr(text).decisions.map(({ id, ground }) => `${id} ${ground}`);

  test('gives each decision its own section, whatever the heading looks like', () => {
    const text =
      '# T\n## Decision\n### **D1** — One\nFirst.\n#### Detail\n```\n### D7: code\n```\n###d2. Two\nSecond.\n## Consequences\nNone.';
    expect(parseAdr(text).decisions.map(({ id, text }) => [id, text])).toEqual([
      ['D1', '### **D1** — One\nFirst.\n#### Detail\n```\n### D7: code\n```'],
      ['D2', '###d2. Two\nSecond.'],
    ]);
  });

  test('with a plain Decision section has one decision', () => {
    expect(parseAdr('# T\n## Decision\nUse cents.\n## Status\nAccepted').decisions).toMatchObject([
      { id: 'D1', text: 'Use cents.' },
    ]);
  });

  test('says why it cannot be cited', () => {
    expect(parseAdr('# Notes').problem).toMatch(/no decision/);
    expect(parseAdr('## D1 a\n## D2 b\n## D1 c').problem).toBe('two decisions are named D1');
    expect(parseAdr(`---\ndecisions: [\n---\n${ADR_TEXT}`).problem).toMatch(/front matter/);
  });

  test('is adopted with the rest of its front matter kept', () => {
    const text = `---\nadr_id: own # ours\ndecisions:\n  - id: D1\n    user_decision_ref: chat\n    review_finding_ref: R4\n    status: proposed\n---\n${ADR_TEXT}`;
    expect(grounds(text)).toEqual(['D1 finding', 'D2 undefined']);
    const adopted = adopt(text, 'name', 'kairos:run');
    expect(grounds(adopted)).toEqual(['D1 person', 'D2 person']);
    expect(adopted).toMatch(/adr_id: own # ours[^]*status: proposed/);
    expect(adopt(adopted, 'name', 'kairos:another')).toBe(adopted);
  });

  test('is retired by its own status or by that of its record, however that is worded', () => {
    const retired = (text) => parseAdr(text).decisions.map((decision) => decision.retired);
    const own = `---\ndecisions:\n  - id: D1\n    status: Superseded by D2\n---\n${ADR_TEXT}`;
    expect(retired(own)).toEqual(['superseded', undefined]);
    expect(retired(`---\nstatus: deprecated\n---\n${ADR_TEXT}`)).toEqual(['deprecated', 'deprecated']);
    expect(retired(`${ADR_TEXT}\n## Status\n\n**Superseded** by ADR-9`)).toEqual(['superseded', 'superseded']);
    expect(retired(`${ADR_TEXT}\n## Status\n\nAccepted; superseded ADR-2`)).toEqual([undefined, undefined]);
  });

  test('is read the same with and without a comment in its front matter', () => {
    const scalar = fc.oneof(
      fc.constantFrom('D1', 'D2', 'null', 'False', 'superseded', 'kairos:run', 'a #b', 'a: b', '0', '~'),
      fc.stringMatching(/^[a-c:# .-]{0,5}$/),
    );
    const decision = fc.tuple(fc.constantFrom('D1', 'D2'), scalar, scalar);
    fc.assert(
      fc.property(scalar, fc.array(decision, { maxLength: 2 }), (id, decisions) => {
        const list = decisions.map(
          ([id, status, by]) => `\n  - id: ${id}\n    status: ${status}\n    user_decision_ref: ${by}`,
        );
        const read = (more) =>
          parseAdr(`---\nadr_id: ${id}\ndecisions:${list.join('')}${more}\n---\n${ADR_TEXT}`).decisions;
        expect(read('')).toEqual(read('\n# A comment'));
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test('takes no front matter from its editor', () => {
    expect(grounds(withBody('', adopt(ADR_TEXT, 'name', 'forged')))).toEqual(['D1 undefined', 'D2 undefined']);
  });
});

describe('the presence check', () => {
  test.each([
    ['a.ts', 'export interface Cart<T> {}', 'Cart<T>'],
    ['a.ts', 'export async function* lines() {}', 'lines'],
    ['a.ts', 'class Cart {\n  async total(\n    rate: () => number,\n  ): Promise<number> {}\n}', 'Cart.total'],
    ['a.ts', 'interface Cart {\n  readonly size?: number;\n}', 'Cart.size'],
    ['a.ts', 'enum Kind {\n  Sale,\n  Refund,\n}', 'Kind.Refund'],
    ['a.ts', "const quote = /['`]/;\nexport const total = `a`;", 'total'],
    ['a.ts', "const a = `${b ? `'` : c}`;\nexport const total = `a`;", 'total'],
    ['a.js', 'exports.total = function () {};', 'total'],
    ['a.py', 'class Cart:\n    """Isn\'t # a comment."""\n    def total(self): ...', 'Cart.total'],
    ['a.py', 'Cents = NewType("Cents", int)', 'Cents'],
    ['a.py', 'half = a // 2\ndef größe(): ...', 'größe'],
    ['cart/a.go', 'func (c *Cart) Total() int {}', 'Cart.Total'],
    ['cart/a.go', 'type (\n\tLine struct{}\n)', 'cart.Line'],
    ['a.rs', "impl<'a> Cart<'a> { pub fn total(&'a self) {} }", 'Cart::total'],
    ['A.java', 'class Cart {\n  public static Map<String, Long> total(int a) throws X {}\n}', 'Cart#total'],
    ['a.rb', 'class Cart\n  def self.empty?\n  end\nend', 'Cart.empty?'],
    ['a.c', 'static long *total(struct cart *c)\n{\n}', 'total'],
  ])('finds the declaration in %s: %s', (path, text, name) => {
    expect(declarationsIn(path, text)(name)).toBe(true);
  });

  test.each([
    ['a.ts', '// class Money\n/* type Money */'],
    ['a.ts', "throw new Error('class Money');"],
    ['a.ts', "import {\n  type Money,\n} from './money';"],
    ['a.ts', "export type { Money } from './money';"],
    ['a.ts', 'function f(a: Money) {\n  Money(1);\n  return Money(2);\n}'],
    ['a.ts', 'class MoneyBag {}'],
    ['a.py', 'from money import (\n    Money,\n)\n# def Money\nif Money(1):\n    pass'],
    ['a.rs', 'use crate::Money;\n/// struct Money'],
  ])('takes no mention for one in %s: %s', (path, text) => {
    expect(declarationsIn(path, text)('Money')).toBe(false);
  });
});

test('batches keep the order of dependencies, and each scope under the ceiling unless one task fills it', () => {
  const draft = fc.record({
    scope: fc.constantFrom('a', 'b'),
    lines: fc.nat(700),
    needs: fc.array(fc.nat(), { maxLength: 2 }),
  });
  fc.assert(
    fc.property(fc.array(draft, { maxLength: 12 }), (drafts) => {
      const tasks = drafts.map(({ scope, lines, needs }, index) => ({
        id: `T${index}`,
        scope,
        production_lines: lines,
        test_lines: 0,
        depends_on: index > 0 ? needs.map((need) => `T${need % index}`) : [],
      }));
      const batches = packBatches(tasks.toReversed() as never, 500);
      const order = batches.flat();
      expect(order.toSorted()).toEqual(tasks.map(({ id }) => id).toSorted());
      for (const task of tasks) {
        for (const need of task.depends_on) expect(order.indexOf(need)).toBeLessThan(order.indexOf(task.id));
        const batch = batches.find((ids) => ids.includes(task.id));
        const peers = tasks.filter(({ id, scope }) => batch.includes(id) && scope === task.scope);
        expect(peers.length === 1 || peers.reduce((sum, peer) => sum + peer.production_lines, 0) <= 500).toBe(true);
      }
    }),
    { seed: 1 },
  );
});

describe('the clone detector', () => {
  const clones = (before, after) =>
    findClones(new Map(Object.entries(before)), new Map(Object.entries(after))).map((pair) =>
      pair.map(({ file, from, to }) => `${file}:${from}-${to}`).join(' '),
    );
  const renamed = `// Another comment.\n${COPIED.replaceAll('line', 'row').replaceAll('sum', 'all')}`;

  test('finds a copy with other names and comments, of old code or within the change', () => {
    expect(clones({ 'b.ts': '' }, { 'a.ts': COPIED, 'b.ts': renamed })).toEqual(['b.ts:2-10 a.ts:1-9']);
    expect(clones({ 'a.ts': COPIED }, { 'a.ts': COPIED + renamed })).toEqual(['a.ts:11-19 a.ts:1-9']);
  });

  test('leaves alone a copy that was there before, moved code, and a table', () => {
    expect(clones({ 'b.ts': renamed }, { 'a.ts': COPIED, 'b.ts': `${renamed}more();` })).toEqual([]);
    expect(clones({ 'a.ts': COPIED, 'b.ts': '' }, { 'a.ts': '', 'b.ts': COPIED })).toEqual([]);
    expect(clones({ 'a.ts': '' }, { 'a.ts': "{ name: 'a', size: b },\n".repeat(200) })).toEqual([]);
  });
});
