import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { splitNul } from '../../workspace/changes.ts';
import { projectCommands } from '../../workspace/commands/detect.ts';
import { quote } from '../../workspace/commands/quote.ts';
import { git } from '../../workspace/git.ts';
import type { ProjectCommands, Snapshot } from '../../workspace/types.ts';
import type { ProofContext } from '../types.ts';
import { recall, remember } from './cache.ts';

export const CHECK_NAMES = ['test', 'lint', 'typecheck', 'commit'] as const;

const MANIFEST =
  /^([^/]+\/){1,2}(package\.json|pyproject\.toml|setup\.py|requirements\.txt|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?)$/;
const NO_PROJECT =
  /(^|\/)(\.[^/]*|docs?|examples?|samples?|templates?|fixtures?|testdata|vendor|third[-_]party|node_modules)\//;

/** The tests of a repo whose projects all lie in folders, such as `api` and `web`. */
async function testsInFolders(
  { repo, settings }: ProofContext,
  tree: string,
  root: string,
): Promise<string | undefined> {
  const paths = splitNul(await git(repo.root, ['ls-tree', '-rz', '--name-only', tree]));
  const folders = new Set(paths.filter((path) => MANIFEST.test(path) && !NO_PROJECT.test(path)).map(dirname));
  const tests = new Map<string, string>();
  for (const folder of [...folders].toSorted()) {
    const test = tests.has(dirname(folder)) ? undefined : projectCommands(join(root, folder), settings).test;
    if (test) tests.set(folder, `(cd ${quote(`./${folder}`)} && ${test})`);
  }
  return [...tests.values()].join(' && ') || undefined;
}

export async function commandsAt(context: ProofContext, { commit, tree }: Snapshot): Promise<ProjectCommands> {
  const { repo, settings, workspace } = context;
  const chosen = (['test', 'lint', 'typecheck', 'commit-check'] as const).map((name) => settings.get(name));
  const hook = statSync(join(repo.gitDirectory, 'hooks/pre-commit'), { throwIfNoEntry: false })?.mtimeMs;
  const key = ['commands', tree, await workspace.fingerprint(), chosen, hook];
  const known = recall<ProjectCommands>(repo, key);
  if (known?.test && !context.fresh) return known;
  const commands = await workspace.withClean(commit, async (worktree) => {
    const found = await worktree.commands();
    const test = found.test ?? (await testsInFolders(context, tree, worktree.path));
    return test ? { ...found, test } : found;
  });
  remember(repo, key, commands);
  return commands;
}

/** A change has no say in how it is checked, unless it brings the project's first tests. */
export async function commandsFor(context: ProofContext, base: Snapshot, head: Snapshot): Promise<ProjectCommands> {
  const commands = await commandsAt(context, base);
  return commands.test ? commands : { ...(await commandsAt(context, head)), ...commands };
}
