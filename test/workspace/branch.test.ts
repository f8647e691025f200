import { expect, test } from 'vitest';
import { commitFiles, read, saved, setUp, write } from './open.ts';

test('publishes to the branch, and saves what going back would lose', async () => {
  const { project, workspace, base } = setUp({ a: 'one' });
  const commit = await commitFiles(workspace, base, { a: 'two' });
  expect(await workspace.publish(commit)).toEqual({ commit, tree: project.git('rev-parse', `${commit}^{tree}`) });
  expect(project.git('show', 'kairos/run:a')).toBe('two');

  await workspace.publish(base);
  expect(project.git('rev-parse', 'kairos/run')).toBe(base);
  expect(read(workspace, 'a')).toBe('one');
  expect(saved(project, 'a')).toEqual(['two']);
});

test("a snapshot takes in a person's edits in the worktree and commits on the branch, also when repeated", async () => {
  const { project, workspace, base } = setUp({ a: 'one', b: 'one' });
  const untouched = await workspace.snapshot(base);
  expect([untouched.commit, project.git('branch', '--list', 'kairos/*')]).toEqual([base, '']);
  const published = await workspace.publish(base);
  expect(await workspace.snapshot(base)).toEqual(published);

  write(workspace, { a: 'in the worktree' });
  project.git('switch', '-q', 'kairos/run');
  project.write({ b: 'on the branch' });
  project.commit();
  project.git('switch', '-q', 'main');

  const snapshot = await workspace.snapshot(base);
  expect(project.git('show', 'kairos/run:a')).toBe('in the worktree');
  expect(read(workspace, 'b')).toBe('on the branch');
  expect(await workspace.snapshot(base)).toEqual(snapshot);
});

test('a branch that the user has checked out stays put, and catches up once they leave it', async () => {
  const { project, workspace, base } = setUp({ a: 'one' });
  await workspace.publish(base);
  project.git('switch', '-q', 'kairos/run');
  const commit = await commitFiles(workspace, base, { a: 'two' });

  expect(await workspace.publish(commit)).toMatchObject({ commit, branchHeld: true });
  expect(await workspace.snapshot(commit)).toMatchObject({ commit, branchHeld: true });
  expect([project.git('rev-parse', 'HEAD'), project.git('status', '--porcelain')]).toEqual([base, '']);

  project.write({ b: 'theirs' });
  project.commit();
  project.git('switch', '-q', 'main');
  expect((await workspace.snapshot(commit)).branchHeld).toBeUndefined();
  expect(project.git('show', 'kairos/run:a', 'kairos/run:b')).toBe('twotheirs');
});

test('joins work done side by side, and names the files that conflict', async () => {
  const { project, workspace, base } = setUp({ a: 'one' });
  const changes = [{ a: 'left' }, { b: 'middle' }, { c: 'right' }, { a: 'other' }];
  const commits = await Promise.all(changes.map((files, n) => commitFiles(workspace, base, files, `writer ${n}`)));

  const { snapshot } = await workspace.join(base, commits.slice(0, 3), 'Join');
  expect(await workspace.withClean(snapshot.commit, (clean) => clean.run('cat a b c'))).toMatchObject({
    output: 'leftmiddleright',
  });
  expect(project.git('log', '-1', '--format=%P %an', snapshot.commit)).toBe(
    `${commits.slice(0, 3).join(' ')} Test User`,
  );
  expect((await workspace.join(base, [commits[0], base], 'Join')).snapshot.commit).toBe(commits[0]);
  expect(await workspace.join(base, commits, 'Join')).toEqual({ conflicts: ['a'] });
});
