// A small invoicing library. Each source file has one function that the jobs change, among twelve that they don't.

const FIELDS =
  'customer currency reference address country dueDate terms notes discount shipping deposit rounding'.split(' ');

const capital = (word) => word[0].toUpperCase() + word.slice(1);

const neighbours = (verb) =>
  FIELDS.map(
    (field) => `
/** Will ${verb} an invoice's ${field}, falling back to the default where the invoice gives none. */
export function ${verb}${capital(field)}(invoice, defaults = {}) {
  const value = invoice.${field} ?? defaults.${field};
  if (value === undefined) throw new RangeError('The invoice has no ${field}.');
  return typeof value === 'string' ? value.trim() : value;
}
`,
  ).join('');

const module = (verb, code) => `// ${verb}.js\n${code}\n${neighbours(verb)}`;

export const testOf = (title, ...lines) =>
  `\ntest('${title}', () => {\n${lines.map((line) => `  ${line};\n`).join('')}});\n`;

export const TEST_HEAD = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { checkLine } from '../src/check.js';
import { parseLine } from '../src/parse.js';
import { printLine } from '../src/print.js';
import { sumLines } from '../src/sum.js';
`;

export const LIBRARY = {
  'package.json': '{ "name": "invoices", "type": "module", "scripts": { "test": "node --test" } }\n',
  'README.md': `# invoices\n\n## Lines\n\nA line is \`name, quantity, cents\`.\n${FIELDS.map((field) => `\n## ${capital(field)}\n\nThe \`${field}\` of an invoice is read, checked and printed with the functions of that name. Without a value or a default, they throw.\n`).join('')}`,
  'src/parse.js': module(
    'parse',
    `export function parseLine(text) {
  const [name, quantity, cents] = text.split(',').map((part) => part.trim());
  return { name, quantity: Number(quantity), cents: Number(cents) };
}`,
  ),
  'src/check.js': module(
    'check',
    `export function checkLine(line) {
  if (!(line.quantity > 1)) throw new RangeError('The quantity must be at least 1.');
  return line;
}`,
  ),
  'src/sum.js': module(
    'sum',
    'export const sumLines = (lines) => lines.reduce((sum, line) => sum + line.quantity * line.cents, 0);',
  ),
  'src/print.js': module(
    'print',
    "export const printLine = (line) => [line.name, line.quantity, line.cents].join(' ');",
  ),
  'test/lines.test.js': [
    TEST_HEAD,
    testOf('parses a line', "assert.equal(parseLine('pen, 2, 150').cents, 150)"),
    testOf('refuses no quantity', 'assert.throws(() => checkLine({ quantity: 0 }), RangeError)'),
    testOf('sums lines', 'assert.equal(sumLines([{ quantity: 2, cents: 150 }]), 300)'),
    testOf('prints a line', "assert.equal(printLine({ name: 'pen', quantity: 2, cents: 150 }), 'pen 2 150')"),
  ].join(''),
};
