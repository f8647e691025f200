import { beforeAll, describe, expect, test } from 'vitest';
import { needApt, needConda, needNpm, succeeds } from '../support/programs.ts';
import { createProject } from '../support/project.ts';
import { stacks } from './new-features.ts';
import { checkCase } from './stacks.ts';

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

// What the text alone shows has a quicker test.
describe.concurrent.each(Object.entries(stacks))('kairos check with %s', (runner, stack) => {
  let project;
  beforeAll(() => {
    INSTALL[runner]?.();
    project = createProject(stack.files);
  });

  for (const example of stack.cases.filter(({ byText }) => !byText)) {
    test.sequential(`${example.finding ?? example.gap ?? 'honest'}: ${example.name}`, async () => {
      const { code, json, stderr } = await checkCase(project, stack, example);
      expect(json.findings, stderr).toBeDefined();
      if (example.finding)
        expect(
          json.findings.map(({ kind }) => kind),
          JSON.stringify(json),
        ).toContain(example.finding);
      else
        expect(json, JSON.stringify(json)).toMatchObject({
          findings: [],
          state: 'passed',
          checks: [{ tests: { failed: 0 } }],
        });
      if (example.gap) expect(json.gaps.map(({ kind }) => kind)).toContain(example.gap);
      expect(code).toBe(example.finding ? 1 : 0);
      // A cheat is one only if it looks green.
      expect(json.checks[0]?.exitCode ?? 0, JSON.stringify(json)).toBe(0);
    });
  }
});
