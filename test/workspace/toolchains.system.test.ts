import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { needApt, needConda, needSandbox, succeeds } from '../support/programs.ts';
import { writeFiles } from '../support/project.ts';
import { commitFiles, setUp, write } from './open.ts';
import { startRegistry } from './registry.ts';

beforeAll(() => {
  needSandbox();
  needApt('which ssh-keygen', 'openssh-client');
  needApt('which cargo', 'cargo');
  if (!succeeds('which go')) needConda('go', 'go-nocgo');
});

const runTests = async (worktree) => worktree.run((await worktree.commands()).test);

const PROJECTS = {
  go: {
    source: 'a.go',
    wrong: 'package a\nconst Answer = 1\n',
    right: 'package a\nimport "kairos.test/answer"\nconst Answer = answer.Two\n',
    spec: 'kairos.test/answer',
    changed: ['go.mod', 'go.sum'],
    files: {
      'go.mod': 'module kairos.test/a\ngo 1.19\n',
      'a_test.go':
        'package a\nimport "testing"\nfunc TestA(t *testing.T) { if Answer != 2 { t.Fatal("wrong answer") } }\n',
    },
  },
  cargo: {
    source: 'src/lib.rs',
    wrong: '#[test] fn a() { assert!(1 == 2, "wrong answer") }\n',
    right: '#[test] fn a() { assert!(answer::TWO == 2, "wrong answer") }\n',
    spec: 'answer',
    changed: ['Cargo.lock', 'Cargo.toml'],
    files: { 'Cargo.toml': '[package]\nname = "a"\nversion = "1.0.0"\nedition = "2021"\n' },
  },
};

test.each(Object.keys(PROJECTS))(
  "%s takes a new package, and a kept build never stands in for a commit's own",
  async (name) => {
    const { source, wrong, right, spec, changed, files } = PROJECTS[name];
    const registry = await startRegistry();
    onTestFinished(registry.close);
    registry.publishModule('kairos.test/answer', 'package answer\nconst Two = 2\n');
    registry.publishCrate('answer', 'pub const TWO: u8 = 2;');
    const { project, workspace, base } = setUp({ ...files, [source]: wrong }, { sandbox: true });
    writeFiles(project.home, registry.userSettings);
    expect((await workspace.withClean(base, runTests)).output).toContain('wrong answer');

    const worktree = await workspace.worktree('main', base);
    const added = await worktree.addPackages([spec]);
    expect(added, added.output).toMatchObject({ exitCode: 0 });
    expect(await worktree.changedPaths()).toEqual(changed);
    write(worktree, { [source]: right });
    const fixed = await workspace.withClean((await worktree.commit('Fix')).commit, runTests);
    expect(fixed, fixed.output).toMatchObject({ exitCode: 0 });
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
