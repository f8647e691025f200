import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadSettings } from '../../src/settings/settings.ts';
import { findRepo } from '../../src/workspace/repo.ts';
import { foreignCommits } from '../../src/workspace/transplant.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { commitFiles, read, setUp, write } from './open.ts';

const gitIn = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();

async function openAt(root) {
  const repo = await findRepo(root);
  const workspace = openWorkspace({
    repo,
    settings: loadSettings(repo),
    id: 'run',
    branch: 'kairos/run',
    sandbox: false,
  });
  onTestFinished(() => workspace.close());
  return workspace;
}

test('a repo that is renamed keeps its worktrees, and a copy of it gets its own', async () => {
  const { project, workspace, base } = setUp({ a: 'one' });
  await workspace.publish(base);
  write(workspace, { a: 'by hand' });
  const [renamed, copy] = ['renamed', 'copy'].map((name) => join(project.root, '..', name));
  renameSync(project.root, renamed);

  const moved = await openAt(renamed);
  expect(moved.path).toBe(workspace.path);
  await moved.snapshot(base);
  expect(gitIn(renamed, 'show', 'kairos/run:a')).toBe('by hand');
  expect(gitIn(moved.path, 'log', '--format=%s')).toContain('Start');

  cpSync(renamed, copy, { recursive: true });
  expect((await openAt(copy)).path).not.toContain(join(workspace.path, '..'));
  expect((await openAt(renamed)).path).toBe(workspace.path);
});

test('a new clone at the same path meets nothing of the old one', async () => {
  const { project, workspace, base } = setUp({ a: 'one' });
  const origin = join(project.root, '../origin');
  project.git('clone', '-q', '--bare', '.', origin);
  await workspace.publish(await commitFiles(workspace, base, { a: 'two' }));
  write(workspace, { a: 'left behind' });
  rmSync(project.root, { recursive: true });
  gitIn(origin, 'clone', '-q', '.', project.root);

  const fresh = await openAt(project.root);
  await fresh.publish(base);
  expect([read(fresh, 'a'), read(workspace, 'a')]).toEqual(['one', 'left behind']);
});

test('branches, tags and stashes made in a worktree outlive new tags and its removal', async () => {
  const { project, workspace, base, open } = setUp({ a: 'one' });
  project.git('branch', 'taken');
  await workspace.publish(base);
  const git = (...args) => gitIn(workspace.path, ...args);
  for (const name of ['idea', 'taken/too']) {
    git('switch', '-qc', name, base);
    write(workspace, { a: name });
    git('commit', '-qam', name);
  }
  git('tag', '-am', 'Mine', 'mine');
  git('switch', '-q', '--detach', base);
  for (const text of ['first', 'second']) {
    write(workspace, { b: text });
    git('stash', '-u', '-m', text);
  }
  project.git('tag', 'v1');
  project.git('pack-refs', '--all');
  await workspace.publish(await commitFiles(workspace, base, { c: 'more' }, 'other'));

  const rescued = await workspace.remove();
  project.git('gc', '-q', '--prune=now');
  const shown = rescued.map(({ kind, ref }) => project.git('show', kind === 'stash' ? `${ref}^3:b` : `${ref}:a`));
  expect(shown).toEqual(['idea', 'taken/too', 'taken/too', 'first', 'second']);
  expect(project.git('show', 'idea:a')).toBe('idea');
  for (const id of ['next', 'after'])
    expect(gitIn((await open(id).worktree('main', base)).path, 'stash', 'list')).toBe('');
});

test("a transplant takes a run's own work, whatever was merged into it", async () => {
  const { project, workspace } = setUp({ a: 'one', b: 'one' });
  project.git('switch', '-qc', 'wip');
  project.write({ wip: 'private' });
  const wip = project.commit('WIP');
  project.git('switch', '-q', 'main');
  project.write({ b: 'newer' });
  const newer = project.commit();
  const own = await commitFiles(workspace, wip, { a: 'two' });
  const { commit } = (await workspace.join(own, [newer], 'Update')).snapshot;
  const work = { commit, bases: [wip, newer] };

  expect(await foreignCommits(project.repo, work, [newer])).toEqual([expect.stringContaining('WIP')]);
  const { snapshot } = await workspace.transplant(newer, work);
  expect(project.git('diff', '--name-only', newer, snapshot.commit)).toBe('a');
  expect(project.git('rev-parse', `${snapshot.commit}^@`)).toBe(newer);
  expect(await foreignCommits(project.repo, { ...work, commit: snapshot.commit }, [newer])).toEqual([]);
  expect(await workspace.transplant(snapshot.commit, work)).toEqual({ snapshot });
});

test("work on a side branch of a worktree stays off the run's branch, and an ignored file outlives the worktree", async () => {
  const { project, workspace, base } = setUp({ a: 'one', '.gitignore': 'data/\ndist/\n' });
  await workspace.publish(base);
  gitIn(workspace.path, 'switch', '-qc', 'experiment');
  write(workspace, { a: 'tried', 'data/notes.md': 'mine', 'dist/out.js': 'built' });
  gitIn(workspace.path, 'commit', '-qam', 'Try');
  write(workspace, { a: 'tried again' });

  expect((await workspace.snapshot(base)).commit).toBe(base);
  expect(read(workspace, 'a')).toBe('tried again');
  const [edits, file, branch, ...others] = await workspace.remove();
  expect([project.git('show', `${edits.ref}:a`), readFileSync(file.ref, 'utf8')]).toEqual(['tried again', 'mine']);
  expect([project.git('show', `${branch.ref}:a`), others]).toEqual(['tried', []]);
  expect(project.git('rev-parse', 'kairos/run')).toBe(base);
});
