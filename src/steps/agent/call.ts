// One call of an agent in a worktree. A run's agent step and `capability exec` both use it.
import { join } from 'node:path';
import * as z from 'zod';
import {
  type BriefPart,
  describeConventions,
  joinParts,
  renderBrief,
  type Section,
  sentOnce,
  textOf,
} from '../../contracts/brief.ts';
import { type Contract, contractForTask, sharedContract } from '../../contracts/contract.ts';
import { projectConventions } from '../../contracts/conventions.ts';
import { parseReply, resultPart, resultToolSchema } from '../../contracts/result-format.ts';
import type { AgentCall, AgentOutcome, AgentTool, Host, Route } from '../../engine/host.ts';
import { describePaths, mayWrite, type WritablePaths } from '../../lib/writable-paths.ts';
import type { Repo } from '../../lib/repo.ts';
import { findProgram } from '../../workspace/commands/environment.ts';
import { isFile, realPath } from '../../workspace/disk.ts';
import type { Worktree } from '../../workspace/types.ts';
import { filesNamedIn, handOver } from './hand-over.ts';
import { NO_COMMANDS, type Packages, packagesTool, runTool } from './tools.ts';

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
  /** Whether it has a writer's tools though it may write nothing yet, so that its conversation can go on to writing. */
  writesLater?: boolean;
  /** Whether other roles get the same brief at the same time. */
  sharesBrief?: boolean;
  packages?: Packages;
}

/** How the caller follows and steers a call. */
export type Controls = Pick<
  AgentCall,
  'signal' | 'attachments' | 'onUsage' | 'onActivity' | 'withinBudget' | 'takeCorrections'
>;

/** A call as it is when it starts a conversation, and the parts from which a later message is made. */
export interface PreparedCall {
  call: AgentCall;
  task: string;
  /** The paragraphs of the role's contract, each of which a conversation needs only once. */
  contract: BriefPart[];
  parts: BriefPart[];
}

function toolsFor({ contract, worktree, paths, writesLater, packages }: Assignment, signal: AbortSignal): AgentTool[] {
  // All readers have one list and all writers another, so that each stays in the provider's cache.
  const tools = [
    runTool(worktree, signal),
    ...(paths || writesLater ? [packagesTool(worktree, packages, signal)] : []),
  ];
  return contract.commands ? tools : tools.map((tool) => ({ ...tool, call: async () => NO_COMMANDS }));
}

/** Agents otherwise try what only a newer Node can do, such as running TypeScript. */
function nodeVersionIn({ path }: Worktree): string {
  const isOurs = realPath(findProgram('node') ?? '/') === realPath(process.execPath);
  return isOurs && isFile(join(path, 'package.json')) ? `Commands run on Node ${process.version}.` : '';
}

async function termsOf({ contract, worktree, paths, writesLater, packages }: Assignment): Promise<BriefPart[]> {
  const commands = contract.commands ? Object.values(await worktree.commands()) : [];
  return [
    sentOnce(commands.length > 0 ? `The project's checks: ${commands.join('; ')}` : ''),
    sentOnce(contract.commands ? nodeVersionIn(worktree) : ''),
    {
      text: paths
        ? `You may write: ${describePaths(paths)}.`
        : writesLater
          ? 'In this task you may write no file.'
          : '',
    },
    { text: contract.commands ? '' : NO_COMMANDS },
    { text: packages?.approved.length ? `You may add these packages: ${packages.approved.join(', ')}.` : '' },
  ];
}

export async function prepareCall(assignment: Assignment, controls: Controls): Promise<PreparedCall> {
  const { repo, route, worktree, task, brief, result, paths, sharesBrief } = assignment;
  const allowed = mayWrite(paths ?? { allow: [] });
  const isWriter = paths !== undefined || assignment.writesLater === true;
  const reach = {
    cwd: worktree.path,
    mayRead: (path: string) => !worktree.isPrivate(path),
    mayWrite: isWriter ? (path: string) => allowed(path) && !worktree.isPrivate(path) : undefined,
  };
  const inBrief = await filesNamedIn(repo, brief);
  const named = [...inBrief.keys(), ...(paths?.allow.filter(allowed) ?? [])];
  const conventions = projectConventions(repo);
  const files = handOver(
    reach,
    named.filter((path) => !conventions.some(({ file }) => file === path)),
    inBrief,
  );
  const [material, terms] = await Promise.all([renderBrief(repo, brief, paths?.allow ?? []), termsOf(assignment)]);
  const own = [...terms, resultPart(result)];
  // A single call has no stages, so it gets the instructions for all of them.
  const contract = {
    text: task === 'capability' ? assignment.contract.text : contractForTask(assignment.contract.text, task),
  };
  const [, ...paragraphs] = contract.text.split('\n\n');
  const common = [sharedContract(), ...describeConventions(conventions)].join('\n\n');
  const shared = sharesBrief ? `${textOf([...material, ...files])}\n\n` : '';
  const call: AgentCall = {
    ...controls,
    ...reach,
    role: assignment.contract.role,
    route,
    system: [common, shared ? '' : contract.text],
    brief: shared + joinParts(task, shared ? [contract, ...own] : [...material, ...files, ...own]),
    sharedLength: shared.length,
    handedOver: files.flatMap(({ file }) => file ?? []),
    tools: toolsFor(assignment, controls.signal),
    result,
    resultToolSchema: resultToolSchema(isWriter),
  };
  const parts = [...material, ...files, ...own];
  return { call, task, contract: paragraphs.map((text) => sentOnce(text)), parts };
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
  const { data: value, error } = parseReply(call.result, outcome.value);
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
