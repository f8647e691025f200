import { basename } from 'node:path';
import { isTestPath } from '../../lib/test-paths.ts';
import type { Repo } from '../../lib/repo.ts';
import { languageOf } from '../syntax/languages.ts';
import type { Change, ChangedFile } from './change.ts';
import { withConfigOf } from './config.ts';
import { type Edits, filesHolding } from './trees.ts';

export interface TestSide {
  /** The edits that copy one tree's tests and test configuration into the other. */
  edits: Edits;
  /** The changed files that are configuration. */
  config: string[];
}

const mayHoldTests = ({ path, before = '', after = '' }: ChangedFile) =>
  path.endsWith('.rs') ? /\btest\b|```/.test(before + after) : path.endsWith('.py') && (before + after).includes('>>>');

const DATA = /\.(json|jsonl|ya?ml|txt|csv|tsv|xml|html|out|expected)$/;
const PROJECT_FILE = /(^|\/)(\.|package|tsconfig|pom\.|requirements|pnpm-|CMakeLists)/;
const MOST_DATA_FILES = 20;

/** Data that lies outside the test folders, and that only tests name. */
async function strayFixtures(repo: Repo, { files, base }: Change): Promise<Set<string>> {
  const data = files.filter(
    ({ path, before }) => before && DATA.test(path) && !PROJECT_FILE.test(path) && !isTestPath(path),
  );
  const fixtures = new Set<string>();
  for (const { path } of data.slice(0, MOST_DATA_FILES)) {
    const readers = (await filesHolding(repo, base, [basename(path)])).filter(languageOf);
    if (readers.length > 0 && readers.every(isTestPath)) fixtures.add(path);
  }
  return fixtures;
}

/** `before`: the base's tests for the new source. `after`: the new tests for the base's source. */
export async function testSide(repo: Repo, change: Change, donor: 'before' | 'after'): Promise<TestSide> {
  const { entries } = donor === 'before' ? change.base : change.head;
  const edits: Edits = new Map();
  const config: string[] = [];
  const fixtures = await strayFixtures(repo, change);
  for (const file of change.files) {
    const mixed = withConfigOf(file, donor);
    if (mixed) config.push(file.path);
    if (typeof mixed === 'object') edits.set(file.path, mixed.text);
    else if (mixed || isTestPath(file.path) || fixtures.has(file.path)) edits.set(file.path, entries.get(file.path));
    else if (mayHoldTests(file)) {
      const [own, other] = donor === 'before' ? [file.after, file.before] : [file.before, file.after];
      if (!own || !other) continue;
      const text = (await import('../syntax/embedded.ts')).withTestsOf(file.path, own, other);
      if (text !== own) edits.set(file.path, text);
    }
  }
  return { edits, config };
}
