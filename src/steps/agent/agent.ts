import { join } from 'node:path';
import type { Section } from '../../contracts/brief.ts';
import { loadContract } from '../../contracts/contract.ts';
import type { Blocked, ReplySchema } from '../../contracts/results.ts';
import { withinBudget } from '../../engine/budget.ts';
import type { StepContext } from '../../engine/context.ts';
import { runPaths } from '../../engine/layout.ts';
import type { Session } from '../../engine/session.ts';
import { hostFor } from '../../hosts/host.ts';
import { routeFor } from '../../hosts/routing.ts';
import { readText } from '../../lib/files.ts';
import { oneLine } from '../../lib/format.ts';
import { quotesSecurityFinding } from '../../trackers/posting/security.ts';
import { inertLine } from '../../trackers/text/inert.ts';
import { credentialMask } from '../../trackers/text/secrets.ts';
import { changedFiles } from '../../workspace/changes.ts';
import type { Worktree } from '../../workspace/types.ts';
import { type Assignment, type Controls, makeCall, prepareCall, undoStrayWrites } from './call.ts';
import { askForMoreTurns, askIfRepeated, awaitsMoreTurns, briefKey } from './loops.ts';
import { servingRoute } from './route.ts';
import type { AgentInput, AgentReply, AgentResult, AgentWork } from './types.ts';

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

async function commitWork(
  session: Session,
  input: AgentInput,
  assignment: Assignment,
  reply: AgentReply,
): Promise<AgentWork> {
  const { worktree, packages } = assignment;
  const strayed = await undoStrayWrites(assignment);
  const summary = reply.status === 'done' ? (reply.result as { summary?: string }).summary : undefined;
  const sawSecurityFinding = quotesSecurityFinding(input.brief, session.events) || undefined;
  // The commit may be pushed somewhere public, so its subject must not describe the finding.
  const isDiscreet = sawSecurityFinding && session.settings.get('post-security') !== 'always';
  const subject = summary && isDiscreet ? 'Revise the change after review' : summary;
  const snapshot = await worktree.commit(await commitMessage(session, subject ?? 'Keep unfinished work', input.role));
  const [changes, leftOut] = await Promise.all([
    changedFiles(session.repo, input.commit, snapshot.commit),
    session.workspace.leftOut(),
  ]);
  return { snapshot, changes, strayed, installed: [...(packages?.changedFiles ?? [])], leftOut, sawSecurityFinding };
}

const RESUMED = {
  say: 'An earlier attempt was cut short by a limit. What it wrote is still in the files: look before you edit.',
};

/** What the run adds to a call: its attached files, the person's corrections, its journal and its cap. */
function partsFromRun({ session, step, signal }: StepContext, role: string): { brief: Section[]; controls: Controls } {
  const { repo, record } = session;
  const folder = runPaths(repo, record.id).blobs;
  const attached = record.attachments.map(({ name, mediaType, blob }) => ({
    name,
    mediaType,
    path: join(folder, blob),
  }));
  const texts = attached.filter(({ mediaType }) => mediaType.startsWith('text/'));
  let told = record.corrections.length;
  return {
    brief: [
      ...texts.map(({ name, path }) => ({ title: `Attached file ${name}`, text: readText(path) ?? '' })),
      // Every later agent gets them too, so that it doesn't undo what an earlier one was told.
      ...record.corrections.map((person) => ({ person })),
    ],
    controls: {
      signal,
      attachments: attached.filter((attachment) => !texts.includes(attachment)),
      onUsage: (usage) => session.append({ type: 'usage', step, role, ...usage }),
      onActivity: (activity) => session.note({ step, role, ...activity }),
      withinBudget: (unreportedUsd) => withinBudget(session, unreportedUsd),
      takeCorrections() {
        const fresh = record.corrections.slice(told);
        told += fresh.length;
        return fresh;
      },
    },
  };
}

function replyOf(value: unknown): AgentReply {
  const { result, blocked } = value as { result?: unknown; blocked?: Blocked };
  return blocked ? { status: 'blocked', blocked } : { status: 'done', result };
}

/** The agent step. At a cap or a provider's limit it waits and calls again, so neither is ever its result. */
export async function runAgent(input: AgentInput, result: ReplySchema, context: StepContext): Promise<AgentResult> {
  const { session, step, hosts } = context;
  const { repo } = session;
  const { role, task, paths, model, tier } = input;
  const contract = loadContract(role, repo);
  if (paths && !contract.writes) throw new Error(`The flow gave paths to ${role}, which may not write.`);
  // A reader's commands may leave files behind, and other readers share the main worktree.
  const scratch = contract.commands && !paths ? `scratch-${role}` : 'main';

  const key = await briefKey(repo, input);
  await askIfRepeated(context, input, key);
  if (awaitsMoreTurns(context)) await askForMoreTurns(context, role);

  const packages = { approved: input.packages ?? [], changedFiles: new Set<string>() };
  let worktree: Worktree | undefined;
  for (;;) {
    await context.awaitBudget();
    const { settings } = session;
    const routed = routeFor(role, contract, { repo, settings, model, tier });
    const route = await servingRoute(context, routed, { writes: paths !== undefined, commands: contract.commands });
    // What a suspended writer has written is paid for, so it keeps its worktree.
    const notice = worktree && paths ? [RESUMED] : [];
    const loading = (hosts?.hostFor ?? hostFor)(route, session);
    [worktree] = await Promise.all([
      worktree ?? session.workspace.worktree(input.worktree ?? scratch, input.commit),
      loading,
    ]);

    const fromRun = partsFromRun(context, role);
    const brief = [...input.brief, ...notice, ...fromRun.brief];
    const assignment = { repo, contract, route, worktree, task, brief, result, paths, packages };
    const [host, call] = await Promise.all([loading, prepareCall(assignment, fromRun.controls)]);
    const { provider, effort } = route;
    session.append({ type: 'agent-started', step, role, provider, model: route.model, effort, brief: key });
    const outcome = await makeCall(host, call, assignment);
    if (outcome.status === 'limited') await context.awaitLimit(outcome.reason, outcome.retryAfterMs);
    else if (outcome.status === 'out-of-turns') await askForMoreTurns(context, role);
    else if (outcome.status !== 'capped') {
      const reply: AgentReply =
        outcome.status === 'result' ? replyOf(outcome.value) : { status: 'failed', reason: outcome.reason };
      if (paths) return { ...reply, ...(await commitWork(session, input, assignment, reply)) };
      return { ...reply, changes: [], strayed: [], installed: [] };
    }
  }
}
