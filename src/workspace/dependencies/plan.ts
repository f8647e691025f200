import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { splitNul } from '../changes.ts';
import { type Slot, slotGit } from '../checkout/slot.ts';
import { snapshotOf } from '../commits.ts';
import type { Context } from '../context.ts';
import { isWithin } from '../disk.ts';
import { askOnce, git } from '../git.ts';
import type { CommandResult } from '../types.ts';
import { otherManagersPackages, type Installed, installedIn, signatureOf } from './installed.ts';
import {
  hasLockfile,
  LIST_PROJECT_FILES,
  type Project,
  projectsIn,
  wantsPackages,
  dependenciesKey,
} from './projects.ts';
import { createInstall, findInstall, withStore } from './store.ts';

export interface Plan {
  copies: Installed[];
  /** An install that failed. The copies are then the user's, and don't match the manifests. */
  failure?: CommandResult;
}

async function planProject(slot: Slot, commit: string, project: Project): Promise<Plan> {
  const { context } = slot;
  const { root } = context.repo;
  const users = installedIn(root, project);
  const key = dependenciesKey(slot.path, project);
  const unchanged = key === dependenciesKey(root, project);
  const ownCopy = project.ecosystem === 'node' || project.ecosystem === 'python';
  if (unchanged && (users.length > 0 || !ownCopy)) return { copies: users };

  const stored = (): Plan | undefined => {
    const install = findInstall(context, key);
    return install && { copies: installedIn(install.path, project) };
  };
  // A manifest further down that the user never installed is a fixture or an example.
  const scaffolded = dirname(project.folder) === '.' && !existsSync(join(root, project.folder));
  const inUse = project.folder === '.' || users.length > 0 || scaffolded;
  const neverInstalled = hasLockfile(project) && !context.settings.get('prepare');
  const known = stored();
  if (known || !inUse || !wantsPackages(slot.path, project) || (unchanged && !neverInstalled))
    return known ?? { copies: users };

  const { signal } = context.shell;
  return withStore(context, signal, async () => {
    const meanwhile = stored();
    if (meanwhile) return meanwhile;
    const result = await createInstall(context, { commit, project, signal }, async (installer) => ({
      result: await installer.download(installer.manager.install),
      key,
    }));
    const failure = { ...result, output: `Installing the dependencies failed:\n${result.output}` };
    // Where the user has no install either, their tools may be on PATH. Go and cargo report a missing package themselves.
    return stored() ?? { copies: users, ...(ownCopy && !unchanged && { failure }) };
  });
}

/** Where a checkout's dependencies come from: the user's install if the manifests agree, else one made for them. */
export async function planDependencies(slot: Slot, commit: string): Promise<Plan> {
  // The checkout's index holds exactly this commit's files.
  const { tree } = await snapshotOf(slot.context.repo, commit);
  const listing = await askOnce([tree, ...LIST_PROJECT_FILES], () => slotGit(slot, LIST_PROJECT_FILES));
  const plans = await Promise.all(projectsIn(slot.path, listing).map((project) => planProject(slot, commit, project)));
  const tracked = splitNul(listing);
  const all = [...plans.flatMap((plan) => plan.copies), ...otherManagersPackages(slot.context.repo.root, tracked)];
  const copies = new Map(all.map((copy) => [copy.path, copy]));
  return {
    copies: [...copies.values()].filter((copy) => !tracked.some((path) => isWithin(copy.path, path))),
    failure: plans.find((plan) => plan.failure)?.failure,
  };
}

export async function usersDependencies({ repo }: Context): Promise<unknown> {
  const listing = await git(repo.root, LIST_PROJECT_FILES);
  return [
    ...projectsIn(repo.root, listing).flatMap((project) => installedIn(repo.root, project)),
    ...otherManagersPackages(repo.root, splitNul(listing)),
  ].map((copy) => [copy.path, signatureOf(copy)]);
}
