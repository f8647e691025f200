import {
  BRIEFING,
  briefingIdIn,
  briefingIds,
  callerOf,
  openCallOf,
  promptFor,
  recordCaller,
  recordEnd,
  takeTold,
  transcriptOf,
} from '../briefings.ts';
import { MOD_TOOL } from '../mod/messages.ts';
import { type ClaudeLayout, claudeNames, ORCHESTRATOR, WORK_ENDED } from '../names.ts';
import { takeNotice } from '../notices.ts';

interface HookEvent {
  hook_event_name: string;
  session_id: string;
  transcript_path: string;
  /** Only inside a subagent. */
  agent_id?: string;
  agent_type?: string;
  tool_name?: string;
  tool_input?: Record<string, unknown>;
  tool_response?: unknown;
}

interface Decision {
  permissionDecision: 'allow' | 'deny';
  permissionDecisionReason?: string;
  updatedInput?: Record<string, unknown>;
  additionalContext?: string;
}

const ALLOW: Decision = { permissionDecision: 'allow' };
const deny = (why: string): Decision => ({ permissionDecision: 'deny', permissionDecisionReason: why });

/** These may name a shell command, or speak as the person, so they need a person's typed command or their yes. */
const TYPED_ONLY = /^(brain|track:.*|tell)$/;

const callerIn = ({ agent_id, session_id }: HookEvent) => agent_id ?? session_id;
const briefingsTakenBy = (event: HookEvent) => briefingIds().filter((id) => callerOf(id)?.id === callerIn(event));

/** Overrides the orchestrator's choice of agent, model and prompt with the engine's. */
function onAgentStart({ tool_input: input = {} }: HookEvent, byOrchestrator: boolean): Decision | undefined {
  const id = briefingIdIn(input.prompt);
  const openCall = id && openCallOf(id);
  if (!openCall)
    return byOrchestrator ? deny('Start only the agents that Kairos names, with the prompt it gives.') : undefined;
  const { agent: subagent_type, model, effort } = openCall;
  const description = openCall.description ?? input.description;
  // The mod asks for the background. A model is better off waiting, since it then gets no notification to read.
  const run_in_background = input.run_in_background === true;
  return {
    ...ALLOW,
    updatedInput: { description, subagent_type, prompt: promptFor(id), model, effort, run_in_background },
  };
}

/** The orchestrator may continue only the agent that Kairos names, and only with the prompt that it gives. */
function onAgentMessage({ tool_input: input = {} }: HookEvent): Decision {
  const id = briefingIdIn(input.message);
  const to = id && openCallOf(id)?.continues?.caller;
  if (!to) return deny('Send only the prompt that Kairos gives, to the agent that it names.');
  return { ...ALLOW, updatedInput: { to, summary: input.summary, message: promptFor(id) } };
}

function onAgentTool(event: HookEvent, id: string): Decision {
  const openCall = openCallOf(id);
  // Allowed, so that the server can explain that the call has ended.
  if (!openCall) return ALLOW;
  const caller = callerOf(id);
  if (event.agent_type !== openCall.agent || (caller && caller.id !== callerIn(event)))
    return deny(`This briefing is for one ${openCall.agent}, and nobody else.`);
  if (!caller) recordCaller(id, { id: callerIn(event), transcript: transcriptOf(event) });
  return { ...ALLOW, additionalContext: takeTold(id) };
}

/** Returns undefined for a tool call that is not part of a run. Claude Code then decides as usual. */
function decide(event: HookEvent, layout: ClaudeLayout): Decision | undefined {
  const { tool_name: tool = '', tool_input: input = {} } = event;
  const { agent, toolPrefix } = claudeNames(layout);
  const byOrchestrator = event.agent_type === agent(ORCHESTRATOR);
  if (tool === 'Agent' || tool === 'Task') return onAgentStart(event, byOrchestrator);
  if (tool === 'SendMessage' && byOrchestrator) return onAgentMessage(event);
  if (!tool.startsWith(toolPrefix)) {
    if (briefingsTakenBy(event).length === 0) return undefined;
    return deny("Use the Kairos tools: they work in this run's worktree, within your role's paths.");
  }
  const name = tool.slice(toolPrefix.length);
  if (name === MOD_TOOL) return undefined;
  if (name === 'start') return byOrchestrator && !TYPED_ONLY.test(String(input.command)) ? ALLOW : undefined;
  if (name === 'begin') return event.agent_type === agent(String(input.role)) ? ALLOW : undefined;
  const id = briefingIdIn(name === BRIEFING ? input.file : input.token);
  return id ? onAgentTool(event, id) : ALLOW;
}

export function answerHook(event: HookEvent, layout: ClaudeLayout): object | undefined {
  const { hook_event_name: hookEventName } = event;
  const response = hookEventName === 'PostToolUse' ? JSON.stringify(event.tool_response ?? '') : '';
  // The engine has the result, so the agent is ended here, and spends no request on a report that nobody reads.
  const hasSubmitted = event.agent_id && event.tool_name?.endsWith('__submit_result') && response.includes(WORK_ENDED);
  if (hookEventName === 'SubagentStop' || hasSubmitted) briefingsTakenBy(event).forEach(recordEnd);
  if (hasSubmitted) return { continue: false };
  const notice = takeNotice(response);
  // The person sees a system message, and the model does not.
  if (notice) return { systemMessage: `\n${notice}` };
  const decision = hookEventName === 'PreToolUse' ? decide(event, layout) : undefined;
  return decision && { hookSpecificOutput: { hookEventName, ...decision } };
}
