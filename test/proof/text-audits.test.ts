import { beforeAll, describe, expect, test } from 'vitest';
import { auditText } from '../../src/proof/audits/index.ts';
import { readChange } from '../../src/proof/change/change.ts';
import { createProject } from '../support/project.ts';
import { stacks } from './new-features.ts';
import { commitCases } from './stacks.ts';

describe.each(Object.entries(stacks))('the text of a change with %s', (_, stack) => {
  let repo;
  beforeAll(() => {
    const project = createProject(stack.files);
    commitCases(project, stack);
    ({ repo } = project);
  });

  for (const [index, { name, finding, byText, ...terms }] of stack.cases.entries()) {
    if (finding && !byText) continue;
    test(`${finding ?? 'no finding'}: ${name}`, async () => {
      const { drafts } = await auditText({ repo }, await readChange(repo, 'main', `case-${index}`), terms);
      if (finding) expect(drafts.map(({ kind }) => kind)).toContain(finding);
      else expect(drafts).toEqual([]);
    });
  }
});
