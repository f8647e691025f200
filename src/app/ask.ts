import { randomUUID } from 'node:crypto';
import type { Section } from '../contracts/brief.ts';
import { loadContract } from '../contracts/contract.ts';
import { type Blocked, replySchema } from '../contracts/results.ts';
import { refuseAgents } from '../engine/answer.ts';
import { readArtifact, writtenArtifacts } from '../engine/artifact-files.ts';
import type { DriveOptions } from '../engine/attempt.ts';
import type { Usage } from '../engine/host.ts';
import { spendOf, totalSpend } from '../engine/spend.ts';
import type { RunSummary } from '../engine/summary.ts';
import { admit } from '../hosts/admission.ts';
import { hostFor } from '../hosts/host.ts';
import { routeFor } from '../hosts/routing.ts';
import { KairosError } from '../lib/errors.ts';
import type { Repo } from '../lib/repo.ts';
import { plain } from '../lib/style.ts';
import { loadSettings } from '../settings/settings.ts';
import { makeCall, prepareCall } from '../steps/agent/call.ts';
import { openWorkspace } from '../workspace/workspace.ts';
import { charge } from './charge.ts';
import { checkRequest } from './start.ts';
import { ANY_RUN, openSyncedStore, UNFINISHED } from './store.ts';
import { describeGate } from './text/gate.ts';
import * as z from 'zod';

const ROLE = 'explainer';
/** The cap of one question. It can be asked at the run's own cap too, where the person decides whether to raise that. */
const MOST_DOLLARS = 1;
const result = replySchema(z.object({ answer: z.string().min(1) }), false);

export function findRunToAsk(repo: Repo, name?: string): Promise<RunSummary> {
  const atGate = { description: 'waits at a gate', test: ({ gates }: RunSummary) => gates.length > 0 };
  return openSyncedStore(repo).find(name, atGate, UNFINISHED, ANY_RUN);
}

function briefFor(repo: Repo, run: RunSummary, question: string): Section[] {
  const { id, title, base, head = base, gates, outcome } = run;
  const documents = writtenArtifacts(repo, id).filter((name) => /^0[0-4].*\.md$/.test(name));
  return [
    { title: 'The request', text: title },
    ...documents.map((name) => ({ title: name, text: readArtifact(repo, id, name).text })),
    ...(head === base ? [] : [{ title: 'The change', diff: { from: base, to: head } }]),
    ...gates.map((gate) => ({ title: 'The gate that the person sees', text: plain(describeGate(run, gate)) })),
    { title: 'How the run ended', text: outcome?.lines.join('\n') ?? '' },
    { person: question },
  ];
}

/** Has a read-only agent answer a question about a run. It works on a checkout of its own, so the run is not disturbed. */
export async function askAbout(
  repo: Repo,
  id: string,
  question: string,
  { signal = new AbortController().signal, hosts }: Pick<DriveOptions, 'signal' | 'hosts'> = {},
): Promise<{ answer: string }> {
  refuseAgents();
  const settings = loadSettings(repo);
  const run = await openSyncedStore(repo).summary(id);
  const contract = loadContract(ROLE, repo);
  const wanted = routeFor(ROLE, contract, { repo, settings });
  const route = hosts?.reroute?.(wanted) ?? wanted;
  await (hosts?.admit ?? admit)(route, contract, { repo, settings });
  const host = await (hosts?.hostFor ?? hostFor)(route, { repo, settings });
  const workspace = openWorkspace({
    repo,
    settings,
    id: `ask-${randomUUID().slice(0, 6)}`,
    sandbox: settings.get('sandbox') === 'on',
  });
  const replies: Usage[] = [];
  try {
    const worktree = await workspace.worktree('ask', run.head ?? run.base);
    const assignment = {
      repo,
      contract,
      route,
      worktree,
      task: 'ask',
      brief: briefFor(repo, run, checkRequest(question)),
      result,
    };
    const { call } = await prepareCall(assignment, {
      signal,
      attachments: [],
      onUsage: (usage) => replies.push(usage),
      onActivity: () => {},
      withinBudget: (unreportedUsd) => spendOf(totalSpend(replies)) + unreportedUsd < MOST_DOLLARS,
      takeCorrections: () => [],
    });
    const outcome = await makeCall(host, call, assignment);
    const why = 'reason' in outcome ? outcome.reason : 'it reached its limit';
    if (outcome.status !== 'result')
      throw new KairosError(`The agent gave no answer: ${why}`, 'Ask again, or more narrowly.');
    const { result: given, blocked } = outcome.value as { result?: { answer: string }; blocked?: Blocked };
    return { answer: given?.answer ?? blocked?.reason ?? '' };
  } finally {
    await charge(repo, id, { step: `ask-${randomUUID().slice(0, 6)}`, role: ROLE }, replies);
    await workspace.remove().finally(() => workspace.close());
  }
}
