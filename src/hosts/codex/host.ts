import { UsageError } from '../../lib/errors.ts';
import { commandOf } from '../program.ts';
import type { Provider } from '../providers.ts';
import type { HostSession } from '../session.ts';
import { NO_RESULT, REMINDER, agentTools } from '../tools/agent-tools.ts';
import type { AgentCall, AgentOutcome } from '../../engine/host.ts';
import { connect } from './connection.ts';
import { type Item, openHistory } from './history.ts';
import { codexMeter, type Tokens } from './meter.ts';
import { inputFor, LEAN_ARGUMENTS, textInput, threadFor } from './options.ts';
import { faultOutcome, LOGIN_HINT, statusOf, type TurnError } from './outcome.ts';

type LimitWindow = { usedPercent: number; resetsAt: number | null } | null;

export async function callCodex(call: AgentCall, session: HostSession, provider: Provider): Promise<AgentOutcome> {
  const meter = codexMeter(call, session.turns);
  const history = openHistory(call.conversation);
  const told = { ...call, ...(history.earlier.length > 0 && call.conversation?.next) };
  let isUnderWay = false;
  let resetsAt: number | undefined;
  let turnEnded: (error: TurnError | null) => void;

  // Answering the last tool call would start another paid request, so it is left unanswered.
  const toolbox = agentTools(call, session, {
    settled: meter.settled,
    finish: (outcome) => new Promise(() => session.end(() => outcome)),
  });
  const handlers = {
    ...meter.handlers,
    'rawResponseItem/completed'(params: { item: Item }) {
      if (!isUnderWay) return;
      history.add(params.item);
      meter.handlers['rawResponseItem/completed'](params);
    },
    'turn/started': () => void (isUnderWay = true),
    async 'item/tool/call'({ tool, arguments: input }: { tool: string; arguments: unknown }) {
      const { text, failed } = await toolbox.call(tool, input);
      return { contentItems: [{ type: 'inputText', text }], success: !failed };
    },
    'thread/tokenUsage/updated'({ tokenUsage }: { tokenUsage: { total: Tokens } }) {
      meter.catchUp(tokenUsage.total);
      // An agent can loop on Codex's own tools, and never ask for one of ours.
      const limit = session.turns.limitReached();
      if (limit) session.end(() => limit);
    },
    'item/completed'({ item }: { item: { type: string; text: string } }) {
      if (item.type === 'agentMessage') call.onActivity({ kind: 'says', text: item.text });
    },
    'account/rateLimits/updated'({ rateLimits }: { rateLimits: { primary: LimitWindow; secondary: LimitWindow } }) {
      resetsAt =
        [rateLimits.secondary, rateLimits.primary].find((window) => window && window.usedPercent >= 100)?.resetsAt ??
        undefined;
    },
    error({ error }: { error: TurnError }) {
      // Before the first reply nothing is paid for, so the engine handles the retry and not Codex.
      if (statusOf(error) && !session.turns.hasReplied()) session.end(() => faultOutcome(error, resetsAt));
    },
    'turn/completed': ({ turn }: { turn: { error: TurnError | null } }) => turnEnded(turn.error),
  };
  const [program, ...args] = commandOf(provider);
  const child = session.start(program, [...args, ...LEAN_ARGUMENTS], { cwd: session.scratch, env: process.env });
  child.stdout.on('data', session.resetSilence);
  const codex = connect(child, handlers, session.fail);

  await codex.request('initialize', {
    clientInfo: { name: 'kairos', version: '1' },
    capabilities: { experimentalApi: true },
  });
  codex.notify('initialized');
  const [{ config }, login] = await Promise.all([
    codex.request<{ config: { mcp_servers?: object } }>('config/read', {}),
    codex.request<{ account: unknown; requiresOpenaiAuth: boolean }>('account/read', {}),
  ]);
  if (login.requiresOpenaiAuth && !login.account) throw new UsageError('Codex is not signed in.', LOGIN_HINT);
  const options = threadFor(told, session, toolbox, Object.keys(config.mcp_servers ?? {}));
  const { thread } = await codex.request<{ thread: { id: string } }>('thread/start', options);

  if (history.earlier.length > 0)
    await codex.request('thread/inject_items', { threadId: thread.id, items: history.earlier });

  for (const input of [inputFor(told), [textInput(REMINDER)]]) {
    const ended = new Promise<TurnError | null>((resolve) => (turnEnded = resolve));
    await codex.request('turn/start', { threadId: thread.id, input, effort: call.route.effort });
    const error = await ended;
    const ending = error ? faultOutcome(error, resetsAt) : session.turns.limitReached();
    if (ending) return ending;
  }
  return NO_RESULT;
}
