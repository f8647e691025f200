import * as z from 'zod';
import type { StepContext } from '../../engine/context.ts';
import type { Session } from '../../engine/session.ts';
import { routeFor } from '../../hosts/routing.ts';
import type { AgentCall, AgentOutcome, Host } from '../../engine/host.ts';
import { loadContract } from '../../contracts/contract.ts';
import type { ReplySchema } from '../../contracts/results.ts';
import { oneLine } from '../../lib/format.ts';
import { mayWrite, type WritablePaths } from '../../lib/writable-paths.ts';
import { briefsOnHole } from '../../trackers/posting/security.ts';
import { inertLine } from '../../trackers/text/inert.ts';
import { credentialMask } from '../../trackers/text/secrets.ts';
import { changedFiles } from '../../workspace/changes.ts';
import type { Worktree } from '../../workspace/types.ts';
import { type Assignment, prepareCall } from './call.ts';
import { askForMoreTurns, askIfRepeated, awaitsMoreTurns, briefKey } from './loops.ts';
import type { AgentInput, AgentReply, AgentResult, AgentWork } from './types.ts';

function validate(schema: ReplySchema, outcome: Extract<AgentOutcome, { status: 'result' | 'no-result' }>): AgentReply {
  if (outcome.status === 'no-result') return { status: 'failed', reason: outcome.reason };
  const parsed = schema.safeParse(outcome.value);
  if (!parsed.success)
    return { status: 'failed', reason: `Its result was not valid:\n${z.prettifyError(parsed.error)}` };
  const { result, blocked } = parsed.data;
  return blocked ? { status: 'blocked', blocked } : { status: 'done', result };
}

export async function commitMessage(
  { repo, settings, record }: Session,
  summary: string,
  role = 'kairos',
): Promise<string> {
  const masked = await (await credentialMask(repo, settings))(summary);
  const issue = /^(issue-\d+|[A-Z][A-Z0-9_]*-\d+)_/.exec(record.id)?.[1]?.replace(/^issue-/, '#') ?? '';
  const values: Record<string, string> = { summary: inertLine(oneLine(masked, 100)), run: record.id, role, issue };
  return settings
    .get('commit-message')
    .replace(/\{(\w+)\}/g, (whole, name: string) => values[name] ?? whole)
    .trim();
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

/** File tools are confined while an agent works. A command can write anywhere in the worktree, so that is undone here. */
async function commitWork(
  session: Session,
  assignment: Assignment,
  paths: WritablePaths,
  reply: AgentReply,
): Promise<AgentWork> {
  const { input, worktree, installed } = assignment;
  const allowed = mayWrite(paths);
  const strayed = (await worktree.changedPaths()).filter((path) => !allowed(path) && !installed.has(path));
  if (strayed.length > 0) await worktree.undo(strayed);
  const summary = reply.status === 'done' ? (reply.result as { summary?: string }).summary : undefined;
  const knowsHole = briefsOnHole(input.brief, session.events) || undefined;
  // Nobody knows yet where the commit will be pushed.
  const isDiscreet = knowsHole && session.settings.get('post-security') !== 'always';
  const subject = summary && isDiscreet ? 'Revise the change after review' : summary;
  const snapshot = await worktree.commit(await commitMessage(session, subject ?? 'Keep unfinished work', input.role));
  const [changes, leftOut] = await Promise.all([
    changedFiles(session.repo, input.commit, snapshot.commit),
    session.workspace.leftOut(),
  ]);
  return { snapshot, changes, strayed, installed: [...installed], leftOut, knowsHole };
}

const RESUMED = {
  say: 'An earlier attempt was cut short by a limit. What it wrote is still in the files: look before you edit.',
};

/** One agent call. A cap or a provider's limit suspends it here, and is never its result. */
export async function runAgent(input: AgentInput, schema: ReplySchema, context: StepContext): Promise<AgentResult> {
  const { session, step } = context;
  const { role, paths, model, tier } = input;
  const contract = loadContract(role, session.repo);
  if (paths && !contract.writes) throw new Error(`The flow gave paths to ${role}, which may not write.`);
  // A reader's commands may leave files behind, and other readers share the main worktree.
  const scratch = contract.commands && !paths ? `scratch-${role}` : 'main';

  const key = await briefKey(session.repo, input);
  await askIfRepeated(context, input, key);
  if (awaitsMoreTurns(context)) await askForMoreTurns(context, role);

  let assignment: Assignment | undefined;
  for (;;) {
    await context.awaitBudget();
    const route = context.reroute(
      routeFor(role, contract, { repo: session.repo, settings: session.settings, model, tier }),
    );
    await context.admit(route, { writes: paths !== undefined, commands: contract.commands });
    const [host, worktree]: [Host, Worktree] = await Promise.all([
      context.hostFor(route),
      // What a suspended writer has written is paid for, so it goes on from there.
      assignment?.worktree ?? session.workspace.worktree(input.worktree ?? scratch, input.commit),
    ]);
    const brief = assignment && paths ? [...input.brief, RESUMED] : input.brief;
    assignment = {
      input: { ...input, brief },
      schema,
      contract,
      route,
      worktree,
      installed: assignment?.installed ?? new Set(),
    };
    const call = await prepareCall(assignment, context);
    session.append({
      type: 'agent-started',
      step,
      role,
      provider: route.provider,
      model: route.model,
      effort: route.effort,
      brief: key,
    });
    const outcome = await (paths ? callWriter(host, call, worktree, paths) : host.call(call));
    if (outcome.status === 'limited') await context.awaitLimit(outcome.reason, outcome.retryAfterMs);
    else if (outcome.status === 'out-of-turns') await askForMoreTurns(context, role);
    else if (outcome.status !== 'capped') {
      const reply = validate(schema, outcome);
      if (paths) return { ...reply, ...(await commitWork(session, assignment, paths, reply)) };
      return { ...reply, changes: [], strayed: [], installed: [] };
    }
  }
}
