import { statSync } from 'node:fs';
import { join } from 'node:path';
import { isTestSource } from '../../lib/test-paths.ts';
import { isOff } from '../../workspace/commands/detect.ts';
import type { ProjectCommands, Snapshot } from '../../workspace/types.ts';
import type { Tree } from '../change/trees.ts';
import type { ProofContext } from '../types.ts';
import { recall, remember } from './cache.ts';

export const CHECK_NAMES = ['test', 'lint', 'typecheck', 'commit'] as const;

export async function commandsAt(context: ProofContext, { commit, tree }: Snapshot): Promise<ProjectCommands> {
  const { repo, settings, workspace } = context;
  const chosen = (['test', 'lint', 'typecheck', 'commit-check'] as const).map((name) => settings.get(name));
  const hook = statSync(join(repo.gitDirectory, 'hooks/pre-commit'), { throwIfNoEntry: false })?.mtimeMs;
  const key = ['commands as declared', tree, await workspace.fingerprint(), chosen, hook];
  const known = recall<ProjectCommands>(repo, key);
  if (known?.test && !context.fresh) return known;
  const commands = await workspace.withClean(commit, (worktree) => worktree.commands());
  remember(repo, key, commands);
  return commands;
}

/** The base's commands, so that a change can't choose its own. It may only add those of a project with no tests. */
export async function commandsFor(context: ProofContext, base: Snapshot, head: Snapshot): Promise<ProjectCommands> {
  const commands = await commandsAt(context, base);
  return commands.test ? commands : { ...(await commandsAt(context, head)), ...commands };
}

export const firstTestFile = ({ entries }: Tree): string | undefined => [...entries.keys()].find(isTestSource);

/** Why no test ran, and what to do about it. */
export function whyNoTests({ settings }: ProofContext, tree: Tree, run?: { command: string }): string {
  if (isOff(settings.get('test'))) return 'The settings say `test: off`.';
  const file = firstTestFile(tree);
  const cause = run ? `"${run.command}" ran no test` : 'No test command was found';
  return `${cause}${file ? `, although there are tests, such as ${file}` : ''}. Name the command in .kairos-cfg/config, as in \`test: rake test\`. For a project with no tests, write \`test: off\` there.`;
}
