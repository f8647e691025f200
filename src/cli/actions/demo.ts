import { cpSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DEMO_REQUEST, demoScript } from '../demo-script.ts';
import { startRun } from '../../app/start.ts';
import { packageRoot } from '../../lib/paths.ts';
import { AREAS } from '../../flows/feature/rules/pipeline.ts';
import { startScriptedModel } from '../../hosts/scripted/server.ts';
import { git } from '../../workspace/git.ts';
import { findRepo } from '../../workspace/repo.ts';
import type { Repo } from '../../lib/repo.ts';
import { writeFile } from '../../lib/write-file.ts';
import { showRun } from '../show.ts';
import type { Output } from '../../app/text/output.ts';
import { bold, dim } from '../../lib/style.ts';
import { hasTerminal } from '../terminal/ask.ts';

/** Slow enough for a person to follow. */
const PAUSE_MS = 500;

/** The sample project, with a home of its own: none of the person's settings or accounts take part. */
async function createSample(): Promise<Repo> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'kairos-demo-')));
  const [home, root] = [join(folder, 'home'), join(folder, 'shop')];
  for (const name of Object.keys(process.env)) if (/^(GIT|XDG)_/.test(name)) delete process.env[name];
  process.env.HOME = home;
  writeFile(join(home, '.gitconfig'), '[user]\nname = Kairos demo\nemail = demo@example.com\n');
  writeFile(join(home, '.kairos-cfg/config'), 'sandbox: off\ntest: node --test\n');
  cpSync(join(packageRoot, 'demo'), root, { recursive: true });
  for (const args of [
    ['init', '--initial-branch=main'],
    ['add', '--all'],
    ['commit', '--message=Start'],
  ])
    await git(root, args);
  return findRepo(root);
}

export async function demo(): Promise<Output> {
  const unattended = !hasTerminal();
  const [repo, model] = await Promise.all([createSample(), startScriptedModel(demoScript(unattended ? 0 : PAUSE_MS))]);
  Object.assign(process.env, model.env);
  const introduction = [
    `${bold('The model in this demo is scripted')}, and its costs are made up.`,
    'The engine, the agent program, git and the tests are real.',
    'Watch the implementer: its first "done" is false, though the tests exit with 0.',
    'Its second is right, and the engine finds a case that its tests leave open.',
    '',
    `${dim('$')} kairos run "${DEMO_REQUEST}"`,
  ];
  process.stderr.write(`${introduction.join('\n')}\n`);
  try {
    const id = await startRun(repo, { request: DEMO_REQUEST, areas: [...AREAS], unattended });
    const output = await showRun(repo, id, {});
    return {
      ...output,
      text: `${output.text}\n\nThe sample project, its branch and its artifacts are in ${repo.root}`,
    };
  } finally {
    await model.close();
  }
}
