import { expect, test } from 'vitest';
import { readTree } from '../../src/proof/change/trees.ts';
import { complaintsIn, keyOf, without } from '../../src/proof/checks/complaints.ts';
import { createProject } from '../support/project.ts';

const STYLES = {
  gcc: (line, rule) => `src/a.x:${line}:5: error: ${rule}`,
  tsc: (line, rule) => `src/a.x(${line},5): error TS2304: ${rule}`,
  eslint: (line, rule) => `src/a.x\n  ${line}:5  error  Not allowed  ${rule}\n\n✖ ${line} problems`,
  rustc: (line, rule) => `${rule}\n --> src/a.x:${line}:5\n  |\n${line - 1} | error(${line})\n  | ^^^`,
  biome: (line, rule) => `src/a.x:${line}:5 ${rule} ${'━'.repeat(40 - line)}\n  > ${line} │ fail()`,
  maven: (line, rule) => `[ERROR] src/a.x:[${line},5] ${rule}\n[INFO] Total time: 1.${line} s`,
  'a subfolder': (line, rule) => `./a.x:${line}: ${rule}`,
};

test('a complaint is the same when its line moves, and another when its message or its line differs', async () => {
  const project = createProject({ 'src/a.x': 'old\nother\n' });
  const base = await readTree(project.repo, 'HEAD');
  project.write({ 'src/a.x': 'new\nother\nold\n' });
  const head = await readTree(project.repo, project.commit());
  for (const [style, print] of Object.entries(STYLES)) {
    const old = await complaintsIn(project.repo, base, print(1, 'no-var').split('\n'));
    const added = async (...args) =>
      without(await complaintsIn(project.repo, head, print(...args).split('\n')), old, keyOf).length;
    expect([await added(3, 'no-var'), await added(3, 'no-eval'), await added(1, 'no-var')], style).toEqual([0, 1, 1]);
  }
});
