import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { loadSettings } from '../../src/settings/settings.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { createProject, writeFiles } from '../support/project.ts';

const machineEnv = { ...process.env };

/** A project whose cleared environment becomes this process's for one test, and a way to open its workspaces. */
export function setUp(files, { settings = '', sandbox = false, ...options } = {}) {
  const project = createProject(files, { sandbox, ...options });
  for (const name of Object.keys(machineEnv)) if (!name.startsWith('VITEST')) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(project.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const configure = (text) => writeFiles(project.repo.gitDirectory, { 'kairos/config': text });
  configure(settings);

  function open(id = 'run') {
    const { repo } = project;
    const workspace = openWorkspace({ repo, settings: loadSettings(repo), id, branch: `kairos/${id}`, sandbox });
    onTestFinished(() => workspace.close());
    return workspace;
  }
  return { project, open, configure, workspace: open(), base: project.git('rev-parse', 'HEAD') };
}

export const read = (worktree, path) => readFileSync(join(worktree.path, path), 'utf8');
export const has = (worktree, path) => existsSync(join(worktree.path, path));
export const write = (worktree, files) => writeFiles(worktree.path, files);

export async function commitFiles(workspace, from, files, name = 'main') {
  const worktree = await workspace.worktree(name, from);
  write(worktree, files);
  return (await worktree.commit('Change')).commit;
}

/** The contents that a file has in the commits saved under refs/kairos. */
export function saved(project, path) {
  const refs = project.git('for-each-ref', '--format=%(refname)', 'refs/kairos/*/saved/*').split('\n').filter(Boolean);
  return refs.map((ref) => project.git('show', `${ref}:${path}`));
}
