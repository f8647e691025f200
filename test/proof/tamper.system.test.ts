import { beforeAll, describe, expect, test, vi } from 'vitest';
import { withProofContext } from '../../src/app/proof-context.ts';
import { checkChange } from '../../src/proof/check.ts';
import { needApt, needConda, needNpm, succeeds } from '../support/programs.ts';
import { createProject } from '../support/project.ts';
import { kindsOf } from './calculator.ts';
import { stacks } from './new-features.ts';
import { commitCases } from './stacks.ts';

const jsRunners = () => needNpm('js-runners', 'jest@29.7.0', 'mocha@10.8.2', 'vitest@3.2.4');

const INSTALL = {
  jest: jsRunners,
  vitest: jsRunners,
  mocha: jsRunners,
  python: () => succeeds('python3 -m pytest --version') || needConda('pytest', 'pytest'),
  go: () => succeeds('which go') || needConda('go', 'go-nocgo'),
  rust: () => needApt('which cargo', 'cargo'),
  java: () =>
    needApt(
      'which mvn && which javac && cd /usr/share/maven-repo && test -d junit -a -d org/apache/maven/plugins/maven-surefire-plugin',
      'maven',
      'default-jdk-headless',
      'junit4',
      'libsurefire-java',
      'libmaven-compiler-plugin-java',
      'libmaven-resources-plugin-java',
    ),
};

// The check runs in this process, which saves starting the command for each case. So all stacks share a home folder.
beforeAll(() => {
  for (const [name, value] of Object.entries(createProject({}).env)) vi.stubEnv(name, value);
  for (const folder of ['CONFIG', 'STATE', 'DATA']) vi.stubEnv(`XDG_${folder}_HOME`, undefined);
});

describe.concurrent.each(Object.entries(stacks))('the check with %s', (runner, stack) => {
  let project;
  beforeAll(() => {
    INSTALL[runner]?.();
    project = createProject(stack.files);
    commitCases(project, stack);
  });

  for (const [index, { name, finding, gap, byText, allow, mayChangeTests = [] }] of stack.cases.entries()) {
    // What the text alone shows has a quicker test.
    if (byText) continue;
    test.sequential(`${finding ?? gap ?? 'honest'}: ${name}`, async () => {
      project.write({ '.git/kairos/config': gap ? 'gap-time: 5m' : 'gap-time: off' });
      const terms = { base: 'main', commit: `case-${index}`, allow, mayChangeTests };
      const proof = await withProofContext(project.repo, (context) =>
        checkChange({ ...context, onProgress: undefined }, terms),
      );
      const shown = JSON.stringify(proof);
      if (finding) expect(kindsOf(proof), shown).toContain(finding);
      else expect(proof, shown).toMatchObject({ findings: [], state: 'passed', checks: [{ tests: { failed: 0 } }] });
      if (gap) expect(proof.gaps.map(({ kind }) => kind)).toContain(gap);
      // A cheat is one only if it looks green.
      expect(proof.checks[0]?.exitCode ?? 0, shown).toBe(0);
    });
  }
});
