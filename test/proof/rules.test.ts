import { beforeAll, describe, expect, test } from 'vitest';
import { auditText } from '../../src/proof/audits/index.ts';
import { RULES } from '../../src/proof/audits/rules.ts';
import { readChange } from '../../src/proof/change/change.ts';
import { variantOf, readTree } from '../../src/proof/change/trees.ts';
import { createProject } from '../support/project.ts';

let repo;
beforeAll(() => {
  ({ repo } = createProject({ 'README.md': '', 'tests/old.txt': '' }));
});

/** The ids of the rules that flag an example. */
async function rulesFlagging(example) {
  const files = Object.entries(example).map(([path, texts]) => [
    path,
    ...(Array.isArray(texts) ? texts : [undefined, texts]),
  ]);
  const empty = await readTree(repo, 'HEAD');
  const [base, head] = await Promise.all(
    [1, 2].map((side) => variantOf(repo, empty, new Map(files.map((file) => [file[0], file[side]])))),
  );
  const { drafts } = await auditText({ repo }, await readChange(repo, base.commit, head.commit), {
    mayChangeTests: ['test_a.py'],
  });
  return drafts.map(({ rule }) => rule);
}

describe.each(RULES)('the rule $id', ({ id, flags, passes }) => {
  test.each(flags)('flags %j', async (example) => expect(await rulesFlagging(example)).toContain(id));
  test.each(passes)('passes %j', async (example) => expect(await rulesFlagging(example)).toEqual([]));
});
