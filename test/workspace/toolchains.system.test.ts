import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { needApt, needConda, needSandbox, succeeds } from '../support/programs.ts';
import { writeFiles } from '../support/project.ts';
import { commitFiles, setUp } from './open.ts';

beforeAll(() => {
  needSandbox();
  needApt('which ssh-keygen', 'openssh-client');
  needApt('which cargo', 'cargo');
  if (!succeeds('which go')) needConda('go', 'go-nocgo');
});

const runTests = async (worktree) => worktree.run((await worktree.commands()).test);

test.each([
  {
    name: 'go',
    source: 'a.go',
    code: (answer) => `package a\nconst Answer = ${answer}\n`,
    files: {
      'go.mod': 'module example.com/a\ngo 1.19\n',
      'a_test.go':
        'package a\nimport "testing"\nfunc TestA(t *testing.T) { if Answer != 2 { t.Fatal("wrong answer") } }\n',
    },
  },
  {
    name: 'cargo',
    source: 'src/lib.rs',
    code: (answer) => `#[test] fn a() { assert!(${answer} == 2, "wrong answer") }\n`,
    files: { 'Cargo.toml': '[package]\nname = "a"\nversion = "1.0.0"\nedition = "2021"\n' },
  },
])(
  "$name builds in the sandbox, and a kept build never stands in for a commit's own",
  async ({ source, code, files }) => {
    const { workspace, base } = setUp({ ...files, [source]: code(1) }, { sandbox: true });
    expect((await workspace.withClean(base, runTests)).output).toContain('wrong answer');
    const fixed = await commitFiles(workspace, base, { [source]: code(2) });
    expect(await workspace.withClean(fixed, runTests)).toMatchObject({ exitCode: 0 });
    expect((await workspace.withClean(base, runTests)).output).toContain('wrong answer');
  },
);

test("commits are signed where the user's are", async () => {
  const { project, workspace, base } = setUp({ a: 'one' });
  const key = join(project.home, 'key');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  writeFiles(project.home, { signers: `test@example.com ${execFileSync('ssh-keygen', ['-yf', key]).toString()}` });
  project.git('config', 'commit.gpgSign', 'true');
  project.git('config', 'gpg.format', 'ssh');
  project.git('config', 'user.signingKey', key);
  project.git('config', 'gpg.ssh.allowedSignersFile', join(project.home, 'signers'));

  expect(project.git('log', '-1', '--format=%G?', await commitFiles(workspace, base, { a: 'two' }))).toBe('G');
  project.git('config', 'user.signingKey', join(project.home, 'missing'));
  await expect(commitFiles(workspace, base, { a: 'three' })).rejects.toThrow('Could not commit');
});
