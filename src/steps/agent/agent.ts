import { join } from 'node:path';
import type { Section } from '../../contracts/brief.ts';
import { type Contract, loadContract } from '../../contracts/contract.ts';
import type { Blocked, ReplySchema } from '../../contracts/results.ts';
import { withinBudget } from '../../engine/budget.ts';
import type { StepContext } from '../../engine/context.ts';
import type { AgentOutcome } from '../../engine/host.ts';
import { runPaths } from '../../engine/layout.ts';
import type { Session } from '../../engine/session.ts';
import { extrasFor } from '../../hosts/extras.ts';
import { hostFor } from '../../hosts/host.ts';
import { routeFor } from '../../hosts/routing.ts';
import { readText } from '../../lib/files.ts';
import { oneLine } from '../../lib/format.ts';
import { quotesSecurityFinding } from '../../trackers/posting/security.ts';
import { inertLine } from '../../trackers/text/inert.ts';
import { credentialMask } from '../../trackers/text/secrets.ts';
import { changedFiles } from '../../workspace/changes.ts';
import { type Assignment, type Controls, makeCall, prepareCall, undoStrayWrites } from './call.ts';
import { inConversation, NOT_CONTINUED } from './continuing.ts';
import { type Conversation, openConversation } from './conversation.ts';
import {
  askAboutRefusal,
  askAtOpenGate,
  askForMoreTurns,
  askIfRepeated,
  briefKey,
  eventsOfStep,
  modelAfterRefusal,
} from './loops.ts';
import { withOldProgram } from './old-program.ts';
import { formatWork } from './format.ts';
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
  sawSecurityFinding: true | undefined,
): Promise<AgentWork> {
  const { worktree, packages } = assignment;
  const strayed = await undoStrayWrites(assignment);
  const summary = reply.status === 'done' ? (reply.result as { summary?: string }).summary : undefined;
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
  say: 'An earlier attempt was cut short. What it wrote is still in the files: look before you edit.',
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

/** One call of the host, in the step's worktree and conversation. */
async function callOnce(
  input: AgentInput,
  contract: Contract,
  result: ReplySchema,
  context: StepContext,
  key: string,
): Promise<{ outcome: AgentOutcome; assignment: Assignment; conversation: Conversation }> {
  const { session, step, hosts } = context;
  const { repo, settings } = session;
  const { role, task, paths, commit, tier, sharesBrief } = input;
  const wanted = routeFor(role, contract, { repo, settings, model: modelAfterRefusal(context) ?? input.model, tier });
  const route = await servingRoute(context, wanted, { writes: paths !== undefined, commands: contract.commands });

  // A planner goes on to write, so it works where it will write. Another reader's commands get a worktree of
  // their own, since they may leave files behind and readers share the main one.
  const writesLater = !paths && contract.conversation === 'builder';
  const toolList = paths || writesLater ? 'writer' : 'reader';
  const name = input.worktree ?? (toolList === 'reader' && contract.commands ? `scratch-${role}` : 'main');
  const wasInterrupted = eventsOfStep(context).some(({ type }) => type === 'agent-started');
  const kept = wasInterrupted && paths ? await session.workspace.reopenWorktree(name, commit) : undefined;
  const worktree = await withOldProgram(context, input, kept ?? (await session.workspace.worktree(name, commit)));

  const setup = JSON.stringify([
    route.provider,
    route.model,
    toolList,
    extrasFor(role, settings),
    hosts?.agentFor?.(route),
  ]);
  const conversation = openConversation(context, { input, contract, setup, mayResume: !paths || kept !== undefined });
  try {
    const fromRun = partsFromRun(context, role);
    const isCutShort = kept && conversation.use !== 'resumes' && (await kept.changedPaths()).length > 0;
    const brief = [...input.brief, ...(isCutShort ? [RESUMED] : []), ...fromRun.brief];
    const changedFiles = new Set(conversation.state.installed);
    const onChange = () => {
      conversation.state.installed = [...changedFiles];
      conversation.save();
    };
    const packages = { approved: input.packages ?? [], changedFiles, onChange };
    const assignment = {
      repo,
      contract,
      route,
      worktree,
      task,
      brief,
      result,
      paths,
      writesLater,
      sharesBrief,
      packages,
    };
    const prepared = await prepareCall(assignment, fromRun.controls);
    const sawSecurityFinding = quotesSecurityFinding(input.brief, session.events);
    const call = await inConversation(repo, prepared, conversation, { commit, sawSecurityFinding });
    // Loading a host holds up this process, so the baseline first gets to start its tests.
    const host = await (hosts?.hostFor ?? hostFor)(route, session);
    const { provider, model, effort } = route;
    const isLost = conversation.use !== 'resumes' && eventsOfStep(context).some(({ type }) => type === 'usage');
    const continues = conversation.use === 'starts' ? undefined : true;
    session.append({ type: 'agent-started', step, role, provider, model, effort, brief: key, continues });
    if (isLost) fromRun.controls.onActivity({ kind: 'notes', text: NOT_CONTINUED });
    return { outcome: await makeCall(host, call, assignment), assignment, conversation };
  } finally {
    conversation.release();
  }
}

/** The agent step. At a cap or a provider's limit it waits and calls again, so neither is ever its result. */
export async function runAgent(input: AgentInput, result: ReplySchema, context: StepContext): Promise<AgentResult> {
  const { session } = context;
  const { role, paths } = input;
  const contract = loadContract(role, session.repo, input.topics);
  if (paths && !contract.writes) throw new Error(`The flow gave paths to ${role}, which may not write.`);
  const key = await briefKey(session.repo, input);
  await askIfRepeated(context, input, key);
  await askAtOpenGate(context);

  for (;;) {
    await context.awaitBudget();
    const { outcome, assignment, conversation } = await callOnce(input, contract, result, context, key);
    if (outcome.status === 'limited') await context.awaitLimit(outcome.reason, outcome.retryAfterMs);
    if (outcome.status === 'out-of-turns') await askForMoreTurns(context, role);
    if (outcome.status === 'refused') await askAboutRefusal(context, role, assignment.route.model, outcome.reason);
    if (outcome.status !== 'result' && outcome.status !== 'no-result') continue;

    const reply: AgentReply =
      outcome.status === 'result' ? replyOf(outcome.value) : { status: 'failed', reason: outcome.reason };
    // A continued conversation that gives no result may be too long, or stuck, so the next call starts a new one.
    if (reply.status === 'failed' && conversation.use !== 'starts') conversation.discard();
    if (!paths && contract.commands && (assignment.writesLater || !input.worktree)) await undoStrayWrites(assignment);
    if (!paths) return { ...reply, changes: [], strayed: [], installed: [] };
    const reformatted = reply.status === 'done' ? await formatWork(context, assignment.worktree, input.commit) : [];
    const sawSecurityFinding =
      conversation.state.sawSecurityFinding || quotesSecurityFinding(input.brief, session.events);
    const work = await commitWork(session, input, assignment, reply, sawSecurityFinding || undefined);
    if (work.snapshot) conversation.knows(work.snapshot.commit, [...reformatted, ...work.strayed]);
    return { ...reply, ...work };
  }
}
