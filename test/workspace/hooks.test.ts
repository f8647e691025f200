import { chmodSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../support/project.ts';
import { commitFiles, setUp } from './open.ts';

const RULE = '! git diff --cached | grep debugger\n';
const loading = (path) => `#!/bin/sh\nif [ -f "${path}" ]; then . "${path}"; fi\n`;

function install(root, files) {
  writeFiles(root, files);
  for (const path of Object.keys(files)) chmodSync(join(root, path), 0o755);
}

function link(root, path, target) {
  rmSync(join(root, path), { recursive: true, force: true });
  mkdirSync(dirname(join(root, path)), { recursive: true });
  symlinkSync(target, join(root, path));
}

const LAYOUTS = {
  'loads a file beside it': ({ root }) =>
    install(root, { '.git/hooks/pre-commit': loading('$(dirname "$0")/lib/rule'), '.git/hooks/lib/rule': RULE }),
  'names a file of the checkout by its whole path': ({ root }) =>
    install(root, { '.git/hooks/pre-commit': loading(`${root}/.git/hooks/rule`), '.git/hooks/rule': RULE }),
  'is a link to a committed script': ({ root }) => {
    install(root, { 'scripts/check': loading('$(dirname "$(readlink -f "$0")")/rule'), 'scripts/rule': RULE });
    link(root, '.git/hooks/pre-commit', '../../scripts/check');
  },
  'is in a folder that .git/hooks links to': ({ root }) => {
    install(root, { 'githooks/pre-commit': loading('$(dirname "$0")/rule'), 'githooks/rule': RULE });
    link(root, '.git/hooks', '../githooks');
  },
  "loads Husky 8's ignored script": ({ root, git }) => {
    install(root, { '.husky/pre-commit': loading('$(dirname "$0")/_/husky.sh'), '.husky/_/husky.sh': RULE });
    writeFiles(root, { '.husky/_/.gitignore': '*' });
    git('config', 'core.hooksPath', '.husky');
  },
  "is a global one that calls the repo's own": ({ root, home, git }) => {
    install(home, { 'hooks/pre-commit': loading('$(git rev-parse --git-dir)/hooks/pre-commit') });
    install(root, { '.git/hooks/pre-commit': RULE });
    git('config', '--global', 'core.hooksPath', '~/hooks');
  },
  'reads its patterns from the git settings': ({ root, git }) => {
    const patterns = 'git config github.token; patterns=$(git config --get-all secrets.patterns) || exit 0';
    install(root, { '.git/hooks/pre-commit': `${patterns}\n! git diff --cached | grep -F "$patterns"` });
    for (const pattern of ['debugger', 'other']) git('config', '--add', 'secrets.patterns', pattern);
    git('config', 'github.token', 'not for hooks');
  },
  'asks for the branch': ({ root }) =>
    install(root, { '.git/hooks/pre-commit': `#!/bin/sh -e\nbranch=$(git symbolic-ref --short HEAD)\n${RULE}` }),
};

test.each(Object.keys(LAYOUTS))('a pre-commit hook that %s judges the change', async (layout) => {
  const { project, open } = setUp({ a: 'one\n' });
  LAYOUTS[layout](project);
  project.git('add', '-A');
  project.git('commit', '-q', '--no-verify', '--allow-empty', '-m', 'Add the hook');
  const [base, workspace] = [project.git('rev-parse', 'HEAD'), open()];
  const judge = async (worktree) => worktree.run((await worktree.commands()).commit, { env: { KAIROS_BASE: base } });

  const bad = await commitFiles(workspace, base, { a: 'debugger\n' });
  expect(await workspace.withClean(bad, judge)).toMatchObject({ exitCode: 1, output: '+debugger' });
  expect(await workspace.withClean(base, judge)).toMatchObject({ exitCode: 0, output: '' });
});
