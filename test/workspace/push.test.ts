import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { worktreesDirectory } from '../../src/lib/paths.ts';
import { passPrePushHook, pushBranch } from '../../src/workspace/push.ts';
import { createProject, scratch, writeFiles } from '../support/project.ts';

const SCANNER = `#!/bin/sh
read from commit to rest
echo "$from $to" >> .git/seen
if git grep -q SECRET $commit -- notes.txt; then echo "notes.txt holds a secret"; exit 1; fi
`;

afterEach(() => vi.unstubAllEnvs());

/** A project whose tracked hook refuses a secret, with a branch that holds these notes. */
function withHook(notes: string) {
  const project = createProject({ '.hooks/pre-push': SCANNER });
  const remote = scratch();
  chmodSync(join(project.root, '.hooks/pre-push'), 0o755);
  project.commit();
  project.git('init', '-q', '--bare', remote);
  project.git('config', 'core.hooksPath', '.hooks');
  project.git('switch', '-qc', 'work');
  project.write({ 'notes.txt': notes });
  const commit = project.commit();
  project.git('switch', '-q', 'main');
  const log = join(project.root, '.git/seen');
  const seen = () => (existsSync(log) ? readFileSync(log, 'utf8') : '');
  return { project, repo: project.repo, remote, commit, seen, pushed: () => project.git('ls-remote', remote) };
}

test("a push passes the person's hook, as a push of the branch", async () => {
  const { repo, remote, commit, seen, pushed } = withHook('fine');
  await pushBranch(repo, remote, 'work', undefined, commit);
  expect([seen(), pushed()]).toEqual(['refs/heads/work refs/heads/work\n', `${commit}\trefs/heads/work`]);
});

test("a hook's refusal stops the push, also from a run's worktree whose copy of the hook is changed", async () => {
  const { project, repo, remote, commit, pushed } = withHook('SECRET');
  vi.stubEnv('XDG_STATE_HOME', scratch());
  const worktree = join(worktreesDirectory(), 'run');
  project.git('worktree', 'add', '-q', worktree, 'work');
  writeFiles(worktree, { '.hooks/pre-push': '#!/bin/sh\n' });
  for (const root of [repo.root, worktree])
    await expect(pushBranch({ ...repo, root }, remote, 'work', undefined, commit)).rejects.toThrow('holds a secret');
  expect(pushed()).toBe('');
});

test('commits that go to the workers pass the hook once, and no branch is pushed', async () => {
  const { project, repo, remote, commit, seen, pushed } = withHook('fine');
  const commits = [project.git('rev-parse', 'main'), commit];
  for (const _ of [1, 2]) await passPrePushHook(repo, remote, 'refs/heads/work', commits);
  expect([seen(), pushed()]).toEqual(['refs/heads/work refs/heads/work\n', '']);

  const leaky = withHook('SECRET');
  await expect(passPrePushHook(leaky.repo, leaky.remote, 'refs/heads/work', [leaky.commit])).rejects.toThrow('secret');
});
