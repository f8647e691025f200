import { beforeAll, describe, expect, test } from 'vitest';
import { auditText } from '../../src/proof/audits/index.ts';
import { RULES } from '../../src/proof/audits/rules.ts';
import { readChange } from '../../src/proof/change/change.ts';
import { createProject } from '../support/project.ts';
import { commitTrees } from './stacks.ts';

const FILES = { 'README.md': '', 'tests/old.txt': '' };
const EXAMPLES = RULES.flatMap(({ flags, passes }) => [...flags, ...passes]);

/** An example's files before the change (0) or after it (1). */
function filesOf(example, side) {
  const texts = Object.entries(example).map(([path, text]) => [
    path,
    (Array.isArray(text) ? text : [null, text])[side],
  ]);
  return { ...FILES, ...Object.fromEntries(texts.filter(([, text]) => text !== null)) };
}

let repo;
beforeAll(() => {
  const project = createProject(FILES);
  const trees = EXAMPLES.flatMap((example, index) =>
    [0, 1].map((side) => [`${index}-${side}`, filesOf(example, side)]),
  );
  commitTrees(project, trees);
  ({ repo } = project);
});

/** The ids of the rules that flag an example. */
async function rulesFlagging(example) {
  const index = EXAMPLES.indexOf(example);
  const change = await readChange(repo, `${index}-0`, `${index}-1`);
  const { drafts } = await auditText({ repo }, change, { mayChangeTests: ['test_a.py'] });
  return drafts.map(({ rule }) => rule);
}

describe.each(RULES)('the rule $id', ({ id, flags, passes }) => {
  test.each(flags)('flags %j', async (example) => expect(await rulesFlagging(example)).toContain(id));
  test.each(passes)('passes %j', async (example) => expect(await rulesFlagging(example)).toEqual([]));
});
