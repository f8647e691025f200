import { expect, test } from 'vitest';
import { wrapped } from '../../src/cli/terminal/wrap.ts';

test('a long line breaks between words under its own indent, and a path stays whole', () => {
  const path = `.kairos/${'long-'.repeat(8)}name/04-review.md`;
  expect(wrapped(`Rows\n\n  R1  the total ignores the quantity of each line\nRead ${path}`, 30).split('\n')).toEqual([
    'Rows',
    '',
    '  R1  the total ignores the',
    '    quantity of each line',
    'Read',
    `  ${path}`,
  ]);
});
