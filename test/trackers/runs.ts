import { execFileSync } from 'node:child_process';
import { scratch, writeFiles } from '../support/project.ts';
import { createScriptedProject, edit, QUICK_FIX, read, result, SAMPLE } from '../support/run.ts';
import { github } from './fakes/github.ts';
import { startFake } from './fakes/server.ts';
import { addRemote, FORGES } from './fakes/services.ts';

export const SECTION = 'add(2, 3) gives -1.\n\n## KAIROS Pipeline\n\nSize: XS\n';

/** A quick fix, and a revision that adds a comment to the code. */
export const TASKS = {
  ...QUICK_FIX,
  fix: [
    { tools: [read('src/math.js')] },
    { tools: [edit('src/math.js', 'export const add', '/** The sum. */\nexport const add')] },
    result({ summary: 'Document add. Fixes #99, thanks @mia' }),
  ],
  'security-review': result({ summary: 'Sound.', findings: [] }),
  'test-verification': result({ summary: 'Sound.', findings: [] }),
};

/** A scripted project whose issue 42 is on a fake service. With Jira, its code is on a fake GitHub. */
export async function projectOn(service, { issue = {}, tasks = {}, files = {}, ...options } = {}) {
  const fake = await startFake(service);
  const forge = FORGES.includes(service) ? fake : await startFake(github);
  const env = { ...forge.env, ...fake.env };
  const project = await createScriptedProject({ ...TASKS, ...tasks }, { ...SAMPLE, ...files }, { ...options, env });
  forge.createRepo();
  addRemote(project, forge);
  project.git('push', '-qu', 'origin', 'main');
  const id = `${fake.key.replace(/^\d+/, 'issue-$&')}_fix-add`;
  return { fake, forge, project, id, issue: fake.addIssue(42, { description: SECTION, ...issue }) };
}

/** Commits files to a branch of the remote, from another clone. Gives the commit. */
export function asColleague({ env }, remote, branch, files, ...first) {
  const cwd = scratch();
  const git = (...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  git('clone', '-q', remote, '.');
  git('switch', '-q', ...(git('branch', '-r', '--list', `origin/${branch}`) ? [] : ['-c']), branch);
  if (first.length > 0) git(...first);
  writeFiles(cwd, files);
  git('add', '-A');
  git('commit', '-q', '--allow-empty', '-m', "A colleague's change");
  git('push', '-q', 'origin', branch);
  return git('rev-parse', 'HEAD');
}

/** Approves gates until the run is done or the named one is open. */
export async function approveUntil(project, run, gate?) {
  while (run.state === 'waiting' && run.gates[0].id !== gate) run = await project.json('approve');
  return run;
}

export const headings = ({ comments }) => comments.map(({ body }) => /(?:## |h2\. |"text":")([^\n"]+)/.exec(body)[1]);
