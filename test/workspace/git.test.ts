import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createRunRecord } from '../../src/app/create.ts';
import { projectConventions } from '../../src/contracts/conventions.ts';
import { runPaths } from '../../src/engine/layout.ts';
import { readText } from '../../src/lib/files.ts';
import { asGlobs, mayWrite } from '../../src/lib/writable-paths.ts';
import { pathMatcher } from '../../src/proof/test-names.ts';
import { loadSettings } from '../../src/settings/settings.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { scratch } from '../support/project.ts';
import { read, setUp, write } from './open.ts';

test('a shallow clone without blobs gets a checkout with its tags and history', async () => {
  const { project } = setUp({ a: 'one' });
  for (const a of ['two', 'three']) {
    project.write({ a });
    project.commit(a);
  }
  project.git('tag', '-am', 'Release', 'v1');
  project.git('config', 'uploadpack.allowFilter', 'true');
  const root = join(scratch(), 'clone');
  project.git('clone', '-q', '--depth=2', '--filter=blob:none', `file://${project.root}`, root);
  const repo = { root, gitDirectory: join(root, '.git') };
  const workspace = openWorkspace({ repo, settings: loadSettings(repo), id: 'check', sandbox: false });
  onTestFinished(() => workspace.close());
  const run = (revision, command) => workspace.withClean(revision, (clean) => clean.run(command));

  expect((await run('HEAD', 'git describe; git log --format=%s origin/main; git status -s')).output).toBe(
    'v1\nthree\ntwo',
  );
  expect((await run('HEAD~1', 'cat a')).output).toBe('two');
});

test('beside a branch named kairos, a run gets a branch that git can make', async () => {
  const { project, base } = setUp({ a: '' });
  project.git('branch', 'kairos');
  const run = { flow: 'feature', input: {}, name: 'fix', title: 'Fix', base };
  const id = await createRunRecord(project.repo, loadSettings(project.repo), run);
  expect(JSON.parse(readText(runPaths(project.repo, id).journal).split('\n')[0]).branch).toBe('kairos-fix');
});

test('a CRLF file that a writer rewrites keeps its line endings, unless converting it is the change', async () => {
  const { workspace, base } = setUp({ edited: 'a\r\nb\r\n', converted: 'a\r\n', unix: 'a\n' });
  const worktree = await workspace.worktree('main', base);
  const files = { edited: 'a\nc\n', converted: 'a\n', unix: 'b\n' };
  await worktree.writing({ allow: ['**'] }, async () => write(worktree, files));
  expect(Object.keys(files).map((path) => read(worktree, path))).toEqual(['a\r\nc\r\n', 'a\n', 'b\n']);
});

test('a rewritten file keeps its byte-order mark, unless removing it is the change', async () => {
  const { workspace, base } = setUp({ edited: '\ufeffa\n', both: '\ufeffa\r\n', converted: '\ufeffa\n' });
  const worktree = await workspace.worktree('main', base);
  const files = { edited: 'b\n', both: 'b\n', converted: 'a\n' };
  await worktree.writing({ allow: ['**'] }, async () => write(worktree, files));
  expect(Object.keys(files).map((path) => read(worktree, path))).toEqual(['\ufeffb\n', '\ufeffb\r\n', 'a\n']);
});

test('names with brackets are approved as they are, and a denied name is denied in any case', () => {
  const allow = [
    'app/[[...sign-in]]/',
    'post-[...slug]/',
    'a (copy)/',
    'app/(shop)/[id]/*.tsx',
    'pages/[slug].[jt]s',
    'src/*.[jt]s',
    '*.md',
  ];
  const allowed = [
    'app/[[...sign-in]]/a/page.tsx',
    'post-[...slug]/a.vue',
    'a (copy)/b.ts',
    'app/(shop)/[id]/page.tsx',
    'pages/[slug].[jt]s',
    'src/a.ts',
    'a.md',
  ];
  const refused = ['app/s/page.tsx', 'app/(shop)/i/page.tsx', 'claude.md'];
  expect([...allowed, ...refused].filter(mayWrite({ allow, deny: ['**/CLAUDE.md'] }))).toEqual(allowed);
  // The proof checks a change's scope against the same paths.
  expect(allowed.filter(pathMatcher(asGlobs(allow)))).toEqual(allowed);
});

test("the files that a project's instructions import reach agents, but no ignored or outside one", () => {
  const { project } = setUp({
    'CLAUDE.md':
      'See @docs/style.md, @package.json and @.env. Not `@docs/other.md`, @../outside.md or me@docs/other.md',
    'docs/style.md': 'Tabs. @naming.md @../CLAUDE.md',
    'docs/naming.md': 'Plain names.',
    'docs/other.md': 'Other.',
    'package.json': '{}',
  });
  project.write({ '.env': 'KEY=1', '../outside.md': 'Outside.' });
  expect(projectConventions(project.repo).map(({ file }) => file)).toEqual([
    'CLAUDE.md',
    'docs/style.md',
    'docs/naming.md',
    'package.json',
  ]);
});
