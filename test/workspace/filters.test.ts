import { expect, test } from 'vitest';
import { commitFiles, read, setUp, write } from './open.ts';

/** A filter in transcrypt's style: required, kept in the git directory, and salted anew each time. */
function encrypted() {
  const { project, open } = setUp({ '.gitattributes': 'secrets/* filter=crypt\n' });
  project.write({
    '.git/crypt/clean': 'echo "salt $$"; base64',
    '.git/crypt/smudge': 'tail -n +2 | base64 -d',
    'secrets/old': 'old secret',
  });
  for (const kind of ['clean', 'smudge'])
    project.git('config', `filter.crypt.${kind}`, `sh "$(git rev-parse --git-common-dir)/crypt/${kind}"`);
  project.git('config', 'filter.crypt.required', 'true');
  return { project, base: project.commit(), workspace: open() };
}

test("a new file is committed through the user's filter, even where the worktree drops the attribute", async () => {
  const { project, workspace, base } = encrypted();
  const worktree = await workspace.worktree('main', base);
  write(worktree, { 'secrets/new': 'new secret', '.gitattributes': '' });
  const { commit } = await worktree.commit('Change');

  expect(project.git('cat-file', '--filters', `${commit}:secrets/new`)).toBe('new secret');
  expect(project.git('cat-file', '--batch-all-objects', '--batch')).not.toContain('new secret');
  expect(await worktree.changedPaths()).toEqual([]);
});

test('an encrypted file stays encrypted in a worktree, and the file tools refuse it', async () => {
  const { workspace, base } = encrypted();
  const worktree = await workspace.worktree('main', base);
  expect(read(worktree, 'secrets/old')).toMatch(/^salt/);
  expect(['secrets/old', 'secrets/new'].map((path) => worktree.isPrivate(path))).toEqual([true, false]);
});

test.each([
  ['base64', 'base64 -d', true],
  ['sed s/v1/VERSION/', 'sed s/VERSION/v1/', false],
])('a filter that is not required (%s) guards its files only if it encodes them', async (clean, smudge, guarded) => {
  const { project, open } = setUp({ '.gitattributes': 'a filter=own\n' });
  for (const [key, value] of Object.entries({ clean, smudge })) project.git('config', `filter.own.${key}`, value);
  project.write({ a: 'v1\none\ntwo\n' });
  expect((await open().worktree('main', project.commit())).isPrivate('a')).toBe(guarded);
});

test('a required filter that fails stops the commit, and nothing is stored in plain text', async () => {
  const { project, workspace, base } = encrypted();
  project.write({ '.git/crypt/clean': 'exit 1' });
  await expect(commitFiles(workspace, base, { 'secrets/new': 'new secret' })).rejects.toThrow('secrets/new');
  expect(project.git('cat-file', '--batch-all-objects', '--batch')).not.toContain('new secret');
});

test('a file whose filter only tidies it can be edited', async () => {
  const { project, workspace, base } = setUp({ '.gitattributes': '*.nb filter=strip\n', 'a.nb': 'code\n' });
  for (const [key, value] of Object.entries({ clean: 'grep -v output', smudge: 'cat', required: 'true' }))
    project.git('config', `filter.strip.${key}`, value);
  expect((await workspace.worktree('main', base)).isPrivate('a.nb')).toBe(false);
  expect(project.git('show', `${await commitFiles(workspace, base, { 'a.nb': 'new\noutput\n' })}:a.nb`)).toBe('new');
});
