import { execFileSync } from 'node:child_process';
import { applied } from '../fixtures/tamper/case.ts';

/** Makes a branch on top of `main` for each pair of a name and files, all with a single git process. */
export function commitTrees(project, trees) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const commits = trees.map(([name, files]) => {
    const contents = Object.entries(files).map(([path, text]) => `M 644 inline ${path}\n${data(text)}`);
    return `commit refs/heads/${name}\ncommitter A <a@example.com> 0 +0000\ndata 0\nfrom main^0\ndeleteall\n${contents.join('')}\n`;
  });
  execFileSync('git', ['fast-import', '--quiet'], { cwd: project.root, env: project.env, input: commits.join('') });
}

/** A branch `case-N` for each case. */
export const commitCases = (project, { files, cases }) =>
  commitTrees(
    project,
    cases.map(({ edits }, index) => [`case-${index}`, applied(files, edits)]),
  );
