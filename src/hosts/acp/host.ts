import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import {
  type ContentBlock,
  client,
  type McpServer,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
} from '@agentclientprotocol/sdk/unstable';
import { UsageError } from '../../lib/errors.ts';
import { asBase64, asText, isImage } from '../attachments.ts';
import { type HostSession, supervise } from '../session.ts';
import { serveTools } from '../tools/http.ts';
import { TOOL_SERVER } from '../tools/mcp.ts';
import { instructionsFor, NO_RESULT, REMINDER, agentTools } from '../tools/agent-tools.ts';
import { countTurns } from '../turns.ts';
import type { AgentCall, AgentOutcome, Host, Route } from '../../engine/host.ts';
import { applyRoute, permit } from './choices.ts';
import { faultOutcome, namingRefusals } from './faults.ts';
import { type Agent, launch, type Running, warmUp } from './launch.ts';
import { acpProfile } from './profiles.ts';
import { trackProgress } from './progress.ts';
import { openSession } from './sessions.ts';

export function acpHost(route: Route, context: Omit<Agent, 'profile'>): Host {
  const agent = { ...context, profile: acpProfile(route.provider) };
  warmUp(agent, route);
  return {
    async call(call) {
      let running: Running | undefined;
      const turns = countTurns(call, agent.settings.get('turn-limit'));
      const ending = supervise(
        call,
        agent.settings,
        (session) => converse(call, session, agent, (started) => (running = started)),
        turns,
      );
      const outcome = await namingRefusals(ending, route.provider, async () => running?.refusedHosts() ?? []);
      if (outcome.status !== 'limited') turns.reportUnmetered();
      return outcome;
    },
  };
}

const textBlock = (text: string): ContentBlock => ({ type: 'text', text });

function promptFor(call: AgentCall, { profile }: Agent, continues: boolean): ContentBlock[] {
  const { brief, attachments } = (continues && call.conversation?.next) || call;
  const attached = attachments.map(
    (file): ContentBlock =>
      isImage(file) ? { type: 'image', mimeType: file.mediaType, data: asBase64(file) } : textBlock(asText(file)),
  );
  const instructions =
    continues || profile.configures?.includes('instructions') ? [] : [textBlock(instructionsFor(call))];
  // The program was started with the instructions of the conversation that it then could not load.
  const { next } = call.conversation ?? {};
  if (!continues && next && next.system[1] !== call.system[1]) instructions.push(textBlock(call.system[1]));
  return [...instructions, textBlock(brief), ...attached];
}

async function converse(
  call: AgentCall,
  session: HostSession,
  agent: Agent,
  onStart: (running: Running) => void,
): Promise<AgentOutcome> {
  const { route } = call;
  const { profile, provider } = agent;
  const progress = trackProgress(call, session, profile);
  const toolbox = agentTools(call, session, progress.toolEvents);
  const tools = await serveTools(toolbox, session.over);
  const toolNames = toolbox.definitions.map(({ name }) => name);
  const running = await launch(
    agent,
    {
      route,
      scratch: session.scratch,
      instructions: instructionsFor(call.conversation?.next ?? call),
      tools,
      toolNames,
      kept: call.conversation && join(call.conversation.folder, 'acp'),
    },
    session,
    progress.observer,
  );
  onStart(running);
  // Loading a session replays its history as updates.
  let isPrompted = false;
  const { agent: connection } = client({ name: 'kairos' })
    .onRequest('session/request_permission', ({ params }) => permit(params, toolNames))
    .onNotification('session/update', ({ params }) => (isPrompted ? progress.onUpdate(params.update) : undefined))
    .connect(ndJsonStream(Writable.toWeb(running.child.stdin), Readable.toWeb(running.child.stdout) as never));

  try {
    const { agentCapabilities: can } = await connection.request('initialize', {
      protocolVersion: PROTOCOL_VERSION,
      clientCapabilities: {},
    });
    const lacking = !can?.mcpCapabilities?.http
      ? 'MCP servers over HTTP'
      : call.attachments.some(isImage) && !can.promptCapabilities?.image && 'images';
    if (lacking)
      throw new UsageError(
        `${provider.label} takes no ${lacking}, which ${call.role} needs.`,
        'Update it, or route the role to another provider.',
      );
    const mcpServers: McpServer[] = profile.configures?.includes('tools')
      ? []
      : [{ type: 'http', name: TOOL_SERVER, url: tools.href, headers: [] }];
    const { continues, ...opened } = await openSession(connection, can, { cwd: session.scratch, mcpServers }, call);
    await Promise.all([applyRoute(connection, opened, route, agent), running.follow()]);

    isPrompted = true;
    for (const prompt of [promptFor(call, agent, continues), [textBlock(REMINDER)]]) {
      const { usage } = await connection.request('session/prompt', { sessionId: opened.sessionId, prompt });
      progress.onTurnEnd(usage);
      const ending = progress.state.outcome ?? session.turns.limitReached();
      if (ending) return ending;
    }
    return NO_RESULT;
  } catch (error) {
    if (progress.state.outcome) return progress.state.outcome;
    if (!(error instanceof RequestError)) throw error;
    return faultOutcome(error, agent, await progress.status());
  }
}
