import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openJournal, readJournal, serialize } from '../../src/engine/journal.ts';
import { createRun } from '../../src/engine/flow.ts';
import { scratch } from '../support/project.ts';

function journalWith(text) {
  const path = join(scratch(), 'journal.jsonl');
  writeFileSync(path, text);
  return path;
}
const told = (text) => ({ type: 'told', text });

test('a torn last line is dropped, and the next event starts on a line of its own', () => {
  const path = journalWith(serialize(told('一')));
  appendFileSync(path, Buffer.from(serialize(told('二'))).subarray(0, 24));
  const journal = openJournal(path);
  journal.append(told('三'));
  journal.close();
  expect(readJournal(path).events.map(({ text }) => text)).toEqual(['一', '三']);
});

test.each(['{"type":"told"', '{"type":"told","at":"now"}', ''])(
  'damage before the last line is an error that names the line: %s',
  (line) => {
    expect(() => readJournal(journalWith(`${serialize(told('a'))}${line}\n${serialize(told('b'))}`))).toThrow(
      'journal.jsonl:2',
    );
  },
);

test('a journal from a newer version says so', () => {
  expect(() => readJournal(journalWith('{"type":"created","version":99}\n'))).toThrow('newer Kairos');
});

test('two steps of one name throw, unless their scopes differ', () => {
  const run = createRun('id', async () => null);
  void run.step('a', 'report', {});
  void run.scope('other').step('a', 'report', {});
  expect(() => run.step('a', 'report', {})).toThrow('Two steps are named "a"');
});
