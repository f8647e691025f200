// One call of an agent in a worktree. A run's agent step and `capability exec` both use it.
import * as z from 'zod';
import { buildBrief, describeConventions, type Section } from '../../contracts/brief.ts';
import { type Contract, sharedContract } from '../../contracts/contract.ts';
import { projectConventions } from '../../contracts/conventions.ts';
import type { AgentCall, AgentOutcome, Host, Route } from '../../engine/host.ts';
import { describePaths, mayWrite, type WritablePaths } from '../../lib/writable-paths.ts';
import type { Repo } from '../../lib/repo.ts';
import type { Worktree } from '../../workspace/types.ts';
import { packagesTool, runTool } from './tools.ts';

export interface Assignment {
  repo: Repo;
  contract: Pick<Contract, 'role' | 'text' | 'commands'>;
  route: Route;
  worktree: Worktree;
  task: string;
  brief: Section[];
  result: z.ZodType;
  /** Absent for a call that only reads. */
  paths?: WritablePaths;
  /** The packages that it may add, and the files that adding them has changed. Absent where it can add none. */
  packages?: { approved: string[]; changedFiles: Set<string> };
}

/** How the caller follows and steers a call. */
export type Controls = Pick<
  AgentCall,
  'signal' | 'attachments' | 'onUsage' | 'onActivity' | 'withinBudget' | 'takeCorrections'
>;

export async function prepareCall(assignment: Assignment, controls: Controls): Promise<AgentCall> {
  const { repo, contract, route, worktree, task, result, paths, packages } = assignment;
  const { signal } = controls;
  const commands = contract.commands ? Object.values(await worktree.commands()) : [];
  const sections: Section[] = [
    ...assignment.brief,
    { say: commands.length > 0 ? `The project's checks: ${commands.join('; ')}` : '' },
    { say: paths ? `You may write: ${describePaths(paths)}.` : '' },
    { say: packages?.approved.length ? `You may add these packages: ${packages.approved.join(', ')}.` : '' },
  ];
  const allowed = paths && mayWrite(paths);
  const installer = paths && packages ? [packagesTool(worktree, packages.approved, packages.changedFiles, signal)] : [];
  return {
    ...controls,
    role: contract.role,
    route,
    system: [[sharedContract(), ...describeConventions(projectConventions(repo))].join('\n\n'), contract.text],
    brief: await buildBrief(repo, task, sections, paths?.allow ?? []),
    cwd: worktree.path,
    mayRead: (path) => !worktree.isPrivate(path),
    mayWrite: allowed && ((path) => allowed(path) && !worktree.isPrivate(path)),
    tools: contract.commands ? [runTool(worktree, signal), ...installer] : [],
    result,
  };
}

function callWriter(host: Host, call: AgentCall, worktree: Worktree, paths: WritablePaths): Promise<AgentOutcome> {
  return worktree.writing(paths, (willWrite) =>
    host.call({
      ...call,
      mayWrite(path) {
        const isAllowed = call.mayWrite?.(path) === true;
        if (isAllowed) willWrite(path);
        return isAllowed;
      },
    }),
  );
}

/** Makes the call. A result that comes back has been parsed by the call's schema. */
export async function makeCall(host: Host, call: AgentCall, { worktree, paths }: Assignment): Promise<AgentOutcome> {
  const outcome = await (paths ? callWriter(host, call, worktree, paths) : host.call(call));
  if (outcome.status !== 'result') return outcome;
  const { data: value, error } = call.result.safeParse(outcome.value);
  if (!error) return { status: 'result', value };
  return { status: 'no-result', reason: `Its result was not valid:\n${z.prettifyError(error)}` };
}

/** File tools are confined, but a command can write anywhere in the worktree. Undoes that, and gives those paths. */
export async function undoStrayWrites({ worktree, paths, packages }: Assignment): Promise<string[]> {
  const allowed = mayWrite(paths ?? { allow: [] });
  const strayed = (await worktree.changedPaths()).filter((path) => !allowed(path) && !packages?.changedFiles.has(path));
  if (strayed.length > 0) await worktree.undo(strayed);
  return strayed;
}
