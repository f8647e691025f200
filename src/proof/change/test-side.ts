import { isTestPath } from '../../rules/test-paths.ts';
import type { Change, ChangedFile } from './change.ts';
import { withConfigOf } from './config.ts';
import type { Edits } from './trees.ts';

export interface TestSide {
  /** What gives one tree the tests and test configuration of the other. */
  edits: Edits;
  /** The changed files that are configuration. */
  config: string[];
}

const mayHoldTests = ({ path, before = '', after = '' }: ChangedFile) =>
  path.endsWith('.rs') ? /\btest\b|```/.test(before + after) : path.endsWith('.py') && (before + after).includes('>>>');

/** `before`: the base's tests for the new source. `after`: the new tests for the base's source. */
export async function testSide(change: Change, donor: 'before' | 'after'): Promise<TestSide> {
  const { entries } = donor === 'before' ? change.base : change.head;
  const edits: Edits = new Map();
  const config: string[] = [];
  for (const file of change.files) {
    const mixed = withConfigOf(file, donor);
    if (mixed) config.push(file.path);
    if (typeof mixed === 'object') edits.set(file.path, mixed.text);
    else if (mixed || isTestPath(file.path)) edits.set(file.path, entries.get(file.path));
    else if (mayHoldTests(file)) {
      const [own, other] = donor === 'before' ? [file.after, file.before] : [file.before, file.after];
      if (!own || !other) continue;
      const text = (await import('../syntax/embedded.ts')).withTestsOf(file.path, own, other);
      if (text !== own) edits.set(file.path, text);
    }
  }
  return { edits, config };
}
