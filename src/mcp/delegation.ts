import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { BRIEFING, briefingPaths, callerOf, type OpenCall, hasEnded } from '../editor/briefings.ts';
import { asText, isImage } from '../hosts/attachments.ts';
import { leanSchema } from '../hosts/json-schema.ts';
import { supervise } from '../hosts/session.ts';
import { serveTools } from '../hosts/tools/http.ts';
import type { ToolAnswer, Toolbox } from '../hosts/tools/toolbox.ts';
import { ENDED, instructionsFor, NO_RESULT, agentTools } from '../hosts/tools/agent-tools.ts';
import { countTurns } from '../hosts/turns.ts';
import type { AgentCall, AgentOutcome, Conversation } from '../engine/host.ts';
import { readText } from '../lib/files.ts';
import { removeWithEngine } from '../lib/processes.ts';
import type { Settings } from '../settings/settings.ts';
import { inParts } from './parts.ts';
import { transcriptMeter } from './transcript.ts';

/** One agent call, handed to an agent of the editor's. */
export interface Delegation extends Omit<OpenCall, 'url' | 'images'> {
  id: string;
  role: string;
  offeredAt: number;
  /** Whether an agent has opened the briefing. */
  taken: boolean;
  /** Ends the call because its agent has exited. The call fails unless the agent gave a result. */
  release(): void;
}

export interface Terms extends Omit<OpenCall, 'url' | 'images'> {
  settings: Settings;
  patienceMs: number;
  /** The reply to the result of an agent that a person started, which has to go on afterwards. */
  afterwards?: string;
  /** Called when the briefing is ready. Returns a function to call when the agent call is over. */
  offer(delegation: Delegation): () => void;
}

const END_POLL_MS = 50;
const LAST_WORD_MS = 20_000;

const refuse = (text: string): ToolAnswer => ({ text, failed: true });

function briefingText(call: AgentCall, token: string): string {
  return [
    `Your token is ${token}`,
    instructionsFor(call),
    `Besides the token, submit_result takes: ${JSON.stringify(call.resultToolSchema ?? leanSchema(call.result))}`,
    call.brief,
    ...call.attachments.filter((attachment) => !isImage(attachment)).map(asText),
  ].join('\n\n');
}

/** For an agent that is continued, and so has the rest already. */
const nextBriefingText = ({ brief, attachments }: NonNullable<Conversation['next']>, token: string): string =>
  [`Your token is ${token}`, brief, ...attachments.filter((file) => !isImage(file)).map(asText)].join('\n\n');

/** The editor's agent that last worked in a conversation. */
interface LastAgent {
  agent: string;
  id: string;
  token: string;
  /** The editor's own id for it, where a hook has told. */
  caller?: string;
}

const lastAgentPath = ({ folder }: Conversation) => join(folder, 'editor-agent.json');

function agentToContinue({ conversation }: AgentCall, agent: string): LastAgent | undefined {
  const last: LastAgent | undefined = conversation?.next && JSON.parse(readText(lastAgentPath(conversation)) || '{}');
  return last?.agent === agent ? last : undefined;
}

/** Leaves a briefing for one agent, and serves it the same confined tools as on any other host until it has a result. */
export async function delegate(call: AgentCall, terms: Terms): Promise<AgentOutcome> {
  const { agent, model, effort, afterwards } = terms;
  const id = randomBytes(4).toString('hex');
  const token = `${id}-${randomBytes(8).toString('hex')}`;
  const paths = briefingPaths(id);
  const { conversation } = call;
  const last = agentToContinue(call, agent);
  const continues = last && { briefing: last.id, caller: last.caller };
  let briefing = briefingText(call, token);
  const over = new AbortController();
  let end!: (outcome: AgentOutcome | Promise<AgentOutcome>) => void;
  const ended = new Promise<AgentOutcome>((resolve) => (end = resolve));
  let outcome: AgentOutcome | undefined;
  let bench: Toolbox | undefined;

  const readTranscript = transcriptMeter(new Date().toISOString());
  const inTurn = pLimit(1);
  const turns = countTurns(call, terms.settings.get('turn-limit'));
  const meter = () =>
    inTurn(async () => {
      const caller = callerOf(id);
      for (const usage of caller ? await readTranscript(caller.transcript) : []) {
        call.onUsage(usage);
        // An entry with no input only adds to the output of the reply before it.
        const input = usage.input + usage.cacheWrite + usage.cacheRead;
        if (input > 0) turns.countReply(input);
      }
    });

  const release = () => end(outcome ?? NO_RESULT);
  const delegation: Delegation = {
    id,
    role: call.role,
    offeredAt: Date.now(),
    agent,
    model,
    effort,
    continues,
    taken: false,
    release,
  };

  async function finish(last: AgentOutcome): Promise<void> {
    outcome = last;
    // Where a hook tells when the agent has ended, its last reply is counted too.
    setTimeout(release, callerOf(id) && !afterwards ? LAST_WORD_MS : 0).unref();
  }

  /** The silence limit starts here, since the person may be away before the agent is started. */
  function take(): void {
    delegation.taken = true;
    rmSync(paths.briefing);
    const taker: LastAgent = { agent, id, token, caller: callerOf(id)?.id };
    if (conversation) writeFileSync(lastAgentPath(conversation), JSON.stringify(taker));
    const signal = AbortSignal.any([call.signal, over.signal]);
    supervise(
      { ...call, signal },
      terms.settings,
      (session) => {
        bench = agentTools(call, session, { settled: meter, finish });
        return ended;
      },
      turns,
    ).then(
      (silent) => end(outcome ?? silent),
      () => release(),
    );
  }

  const answer = inParts(async (name, input) => {
    if (name === BRIEFING) return { text: briefing, failed: false };
    const reply = (await bench?.call(name, input)) ?? ENDED;
    return reply === ENDED && afterwards ? { ...reply, text: afterwards } : reply;
  }, terms.patienceMs);

  async function admit(name: string, given: unknown): Promise<ToolAnswer> {
    const { token: shown, ...input } = given as Record<string, unknown>;
    if (name === BRIEFING && delegation.taken) return refuse('Another agent has taken this briefing. Stop now.');
    if (name !== BRIEFING && shown !== token) return refuse('That is not the token of this briefing.');
    // Only the very agent that had the last briefing knows its token.
    if (name === BRIEFING && last && shown === last.token && conversation?.next) {
      briefing = nextBriefingText(conversation.next, token);
      conversation.onStart(true);
    }
    if (!delegation.taken) take();
    return answer(name, input);
  }

  mkdirSync(paths.folder, { recursive: true, mode: 0o700 });
  const removed = removeWithEngine(paths.folder);
  const poll = setInterval(() => hasEnded(id) && release(), END_POLL_MS);
  call.signal.addEventListener('abort', release, { signal: over.signal });
  let withdraw: (() => void) | undefined;
  try {
    const { href: url } = await serveTools({ definitions: [], call: admit }, over.signal);
    const openCall: OpenCall = { agent, model, effort, continues, url, images: call.attachments.filter(isImage) };
    writeFileSync(paths.briefing, briefing);
    writeFileSync(paths.openCall, JSON.stringify(openCall));
    call.signal.throwIfAborted();
    withdraw = terms.offer(delegation);
    const result = await ended;
    await meter();
    if (delegation.taken) turns.reportUnmetered();
    call.signal.throwIfAborted();
    return result;
  } finally {
    clearInterval(poll);
    over.abort();
    rmSync(paths.folder, { recursive: true, force: true });
    removed();
    withdraw?.();
  }
}
