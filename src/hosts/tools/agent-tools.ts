import pLimit from 'p-limit';
import { leanSchema } from '../json-schema.ts';
import type { HostSession } from '../session.ts';
import { corrections, resultChecker } from '../steering.ts';
import type { AgentCall, AgentOutcome } from '../../engine/host.ts';
import { fileTools } from './files.ts';
import { type ToolAnswer, type Toolbox, toolboxOf } from './toolbox.ts';

const SUBMIT = 'submit_result';

export const ENDED = { text: 'Your work has ended. Stop now.', failed: false };

export const REMINDER = `You have not given your result. Call ${SUBMIT} now.`;

export const NO_RESULT: AgentOutcome = { status: 'no-result', reason: 'The agent ended without giving a result.' };

export function instructionsFor({ system }: Pick<AgentCall, 'system'>): string {
  const tools = `You reach the project only through the tools given for it, whatever folder you seem to be in. End by calling ${SUBMIT}.`;
  return [system[0], tools, system[1]].filter(Boolean).join('\n\n');
}

export interface ToolEvents {
  /** Resolves once the reply that asked for a tool has been counted. */
  settled: () => Promise<void>;
  /** Ends the conversation, on a result or at the cap. */
  finish: (outcome: AgentOutcome) => Promise<void>;
}

/** An agent's tools on a host whose own tools are off: file tools, the engine's tools, and one for the result. */
export function agentTools(call: AgentCall, session: HostSession, { settled, finish }: ToolEvents): Toolbox {
  const toolbox = toolboxOf([...fileTools(call), ...session.tools]);
  const problemWith = resultChecker(call);
  // Tools run one at a time, so that a test runs after the edit that came before it.
  const inTurn = pLimit(1);
  let finished = false;
  const { turns } = session;

  async function answer(name: string, input: unknown): Promise<ToolAnswer> {
    if (finished || session.over.aborted) return ENDED;
    session.resetSilence();
    const problem = name === SUBMIT ? problemWith(input) : undefined;
    const reply = name === SUBMIT ? { text: problem ?? '', failed: true } : await toolbox.call(name, input);
    turns.add([input, reply.text]);
    turns.countToolCall();
    await settled();
    const ending: AgentOutcome | undefined =
      name === SUBMIT && !problem ? { status: 'result', value: input } : turns.limitReached();
    if (!ending) return { ...reply, text: [reply.text, corrections(call)].filter(Boolean).join('\n\n') };
    finished = true;
    await finish(ending);
    return ENDED;
  }

  const submit = {
    name: SUBMIT,
    description: 'Gives your result and ends your work.',
    inputSchema: call.resultToolSchema ?? leanSchema(call.result),
  };
  return { definitions: [...toolbox.definitions, submit], call: (name, input) => inTurn(answer, name, input) };
}
