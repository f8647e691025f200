import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { startScriptedModel } from '../../src/hosts/scripted/server.ts';
import { ACCOUNTS, ALL_FORMATS } from '../hosts/accounts.ts';
import { createProject, writeFiles } from '../support/project.ts';
import { SAMPLE } from '../support/run.ts';

/** A project with a real editor program on a scripted model, and Kairos installed into it. */
export async function editorProject(name, script, formats = ALL_FORMATS) {
  const account = ACCOUNTS[name];
  account.install();
  const model = await startScriptedModel(script, formats);
  onTestFinished(() => model.close());
  const project = createProject(SAMPLE, { env: account.env(model.url) });
  writeFiles(project.home, account.home(model.url));
  await project.kairos('install', name);
  function program(...args) {
    const running = promisify(execFile)(name, args, { cwd: project.root, env: project.env, timeout: 300_000 });
    running.child.stdin.end();
    return running.then(({ stdout }) => stdout);
  }
  return Object.assign(project, { model, program });
}
