import { expect, test } from 'vitest';
import { splitOptions } from '../../src/mcp/typed-options.ts';

const KINDS = {
  advisor: 'value',
  maxRounds: 'value',
  done: 'value',
  base: 'value',
  attach: 'list',
  issue: 'flag',
} as const;

test.each([
  ['--advisor fable Port it', 'Port it', { advisor: 'fable' }],
  ['Port it DONE: make test --max-rounds=3', 'Port it DONE: make test', { maxRounds: '3' }],
  ['Port it --advisor fable DONE: make', 'Port it DONE: make', { advisor: 'fable' }],
  ['--done "npm test -- --run" --no-issue Port it', 'Port it', { done: 'npm test -- --run', issue: false }],
  ["Port it --attach a.png --attach 'b c.png'", 'Port it', { attach: ['b c.png', 'a.png'] }],
  ['Add a --base option to the report', 'Add a --base option to the report', {}],
  ['--json prints nothing', '--json prints nothing', {}],
])('%s', (typed, text, options) => {
  expect(splitOptions(typed, KINDS)).toEqual({ text, options });
});

test('a mistyped option is refused, and starts no run', () => {
  expect(() => splitOptions('--adviser fable Port it', KINDS)).toThrow('no option --adviser');
  expect(() => splitOptions('--advisor', KINDS)).toThrow('needs a value');
});
