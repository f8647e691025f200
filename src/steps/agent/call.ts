import { join } from 'node:path';
import { withinBudget } from '../../engine/budget.ts';
import type { StepContext } from '../../engine/context.ts';
import { runPaths } from '../../engine/layout.ts';
import { readText } from '../../lib/files.ts';
import type { AgentCall, Route } from '../../engine/host.ts';
import { buildBrief, describeConventions, type Section } from '../../contracts/brief.ts';
import { type Contract, sharedContract } from '../../contracts/contract.ts';
import { projectConventions } from '../../contracts/conventions.ts';
import type { ReplySchema } from '../../contracts/results.ts';
import { describePaths, mayWrite } from '../../lib/writable-paths.ts';
import type { Worktree } from '../../workspace/types.ts';
import { packagesTool, runTool } from './tools.ts';
import type { AgentInput } from './types.ts';

export interface Assignment {
  input: AgentInput;
  schema: ReplySchema;
  contract: Contract;
  route: Route;
  worktree: Worktree;
  installed: Set<string>;
}

/** All that a host needs for one attempt. */
export async function prepareCall(assignment: Assignment, { session, step, signal }: StepContext): Promise<AgentCall> {
  const { input, contract, route, worktree, installed } = assignment;
  const { role, task, paths, packages = [] } = input;
  const { repo, record } = session;
  const attached = record.attachments.map(({ name, mediaType, blob }) => ({
    name,
    mediaType,
    path: join(runPaths(repo, record.id).blobs, blob),
  }));
  const isText = ({ mediaType }: { mediaType: string }) => mediaType.startsWith('text/');

  // Corrections hold for the rest of the run, so a later agent doesn't undo what an earlier one was told.
  let told = record.corrections.length;
  const commands = contract.commands ? Object.values(await worktree.commands()) : [];
  const sections: Section[] = [
    ...input.brief,
    ...attached
      .filter(isText)
      .map(({ name, path }) => ({ title: `Attached file ${name}`, text: readText(path) ?? '' })),
    { say: commands.length > 0 ? `The project's checks: ${commands.join('; ')}` : '' },
    { say: paths ? `You may write: ${describePaths(paths)}.` : '' },
    { say: packages.length > 0 ? `You may add these packages: ${packages.join(', ')}.` : '' },
    ...record.corrections.slice(0, told).map((person) => ({ person })),
  ];
  const allowed = paths && mayWrite(paths);

  return {
    role,
    route,
    system: [[sharedContract(), ...describeConventions(projectConventions(repo))].join('\n\n'), contract.text],
    brief: await buildBrief(repo, task, sections, paths?.allow ?? []),
    attachments: attached.filter((attachment) => !isText(attachment)),
    cwd: worktree.path,
    mayRead: (path) => !worktree.isPrivate(path),
    mayWrite: allowed && ((path) => allowed(path) && !worktree.isPrivate(path)),
    tools: [
      ...(contract.commands ? [runTool(worktree, signal)] : []),
      ...(contract.commands && paths ? [packagesTool(worktree, packages, installed, signal)] : []),
    ],
    result: assignment.schema,
    signal,
    onUsage: (usage) => session.append({ type: 'usage', step, role, ...usage }),
    onActivity: (activity) => session.note({ step, role, ...activity }),
    withinBudget: (unreportedUsd) => withinBudget(session, unreportedUsd),
    takeCorrections() {
      const fresh = record.corrections.slice(told);
      told += fresh.length;
      return fresh;
    },
  };
}
