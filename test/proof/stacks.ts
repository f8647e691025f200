import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { applied } from '../fixtures/tamper/case.ts';

/** Puts a project's working tree at its first commit plus a case's edits. */
export function applyCase(project, { files }, { edits }) {
  project.git('reset', '-q', '--hard');
  project.git('clean', '-qfd');
  const after = applied(files, edits);
  for (const path of Object.keys(files)) if (!(path in after)) rmSync(join(project.root, path));
  project.write(after);
}

export function checkCase(project, stack, example) {
  applyCase(project, stack, example);
  project.write({ '.git/kairos/config': example.gap ? 'gap-time: 5m' : 'gap-time: off' });
  const { allow = [], mayChangeTests = [] } = example;
  const flags = [
    ...allow.map((glob) => `--allow=${glob}`),
    ...mayChangeTests.map((glob) => `--may-change-tests=${glob}`),
  ];
  return project.kairos('check', '--json', ...flags);
}

/** One commit for each case, all made by a single git process: `case-N` on top of `main`. */
export function commitCases(project, { files, cases }) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const commits = cases.map(({ edits }, index) => {
    const contents = Object.entries(applied(files, edits)).map(([path, text]) => `M 644 inline ${path}\n${data(text)}`);
    return `commit refs/heads/case-${index}\ncommitter A <a@example.com> 0 +0000\ndata 0\nfrom main^0\ndeleteall\n${contents.join('')}\n`;
  });
  execFileSync('git', ['fast-import', '--quiet'], { cwd: project.root, env: project.env, input: commits.join('') });
}
