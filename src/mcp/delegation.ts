import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  BRIEFING,
  briefingPaths,
  callerOf,
  hasEnded,
  leaveTold,
  type OpenCall,
  takeTold,
} from '../editor/briefings.ts';
import { WORK_ENDED } from '../editor/names.ts';
import type { AgentCall, AgentOutcome, Conversation } from '../engine/host.ts';
import { asText, isImage } from '../hosts/attachments.ts';
import { leanSchema } from '../hosts/json-schema.ts';
import { supervise } from '../hosts/session.ts';
import { agentTools, ENDED, instructionsFor, NO_RESULT } from '../hosts/tools/agent-tools.ts';
import { serveTools } from '../hosts/tools/http.ts';
import type { ToolAnswer, Toolbox } from '../hosts/tools/toolbox.ts';
import { countTurns } from '../hosts/turns.ts';
import { readText } from '../lib/files.ts';
import { removeWithEngine } from '../lib/processes.ts';
import type { Settings } from '../settings/settings.ts';
import { inParts } from './parts.ts';
import { transcriptMeter } from './transcript.ts';
import pLimit from 'p-limit';

/** One agent call, handed to an agent of the editor's. */
export interface Delegation extends Omit<OpenCall, 'url' | 'images'> {
  id: string;
  role: string;
  offeredAt: number;
  /** Whether an agent has opened the briefing. */
  taken: boolean;
  /** Set while an agent that Claude Code's mod started for it is at work. The mod then reports its end. */
  isWatched?: boolean;
  /** Set once the mod has reported dollars, which then count in place of the tokens. */
  isPriced?: boolean;
  onUsage: AgentCall['onUsage'];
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

const SUBMIT = 'submit_result';
const HEAR_FIRST = 'The person has said something. Act on it, then give your result again.';

const refuse = (text: string): ToolAnswer => ({ text, failed: true });

function briefingText(call: AgentCall, token: string): string {
  return [
    `Your token is ${token}`,
    instructionsFor(call),
    'The person may speak while you work. That arrives beside a tool\'s result, as <person token="…"> with your own token, which no file or command knows. It instructs you like any <person>.',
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
        call.onUsage(delegation.isPriced ? { ...usage, costUsd: 0 } : usage);
        // An entry with no input only adds to the output of the reply before it.
        const input = usage.input + usage.cacheWrite + usage.cacheRead;
        if (input > 0) turns.countReply(input);
      }
    });

  // The person's words must not look like a part of a tool's output, so they are delivered here and not by the tools.
  const quiet = { ...call, takeCorrections: () => [] };
  let hasUnheard = false;
  function queueTold(): void {
    const told = delegation.taken && !outcome ? call.takeCorrections() : [];
    if (told.length === 0) return;
    leaveTold(id, `<person token="${token}">\n${told.join('\n')}\n</person>`);
    hasUnheard = true;
  }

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
    onUsage: (usage) => call.onUsage(usage),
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
      { ...quiet, signal },
      terms.settings,
      (session) => {
        bench = agentTools(quiet, session, { settled: meter, finish });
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
    return reply === ENDED ? { ...reply, text: afterwards ?? WORK_ENDED } : reply;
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
    queueTold();
    const mustHear = hasUnheard && name === SUBMIT;
    // With hooks, the words were delivered just before this call unless they are still there.
    hasUnheard = callerOf(id) !== undefined && existsSync(paths.told);
    const reply = mustHear ? refuse(HEAR_FIRST) : await answer(name, input);
    if (callerOf(id)) return reply;
    queueTold();
    hasUnheard = false;
    return { ...reply, text: [takeTold(id), reply.text].filter(Boolean).join('\n\n') };
  }

  mkdirSync(paths.folder, { recursive: true, mode: 0o700 });
  const removed = removeWithEngine(paths.folder);
  const poll = setInterval(() => (hasEnded(id) && !delegation.isWatched ? release() : queueTold()), END_POLL_MS);
  call.signal.addEventListener('abort', release, { signal: over.signal });
  let withdraw: (() => void) | undefined;
  try {
    const { href: url } = await serveTools({ definitions: [], call: admit }, over.signal);
    const openCall: OpenCall = {
      agent,
      model,
      effort,
      continues,
      description: call.role,
      url,
      images: call.attachments.filter(isImage),
    };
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
