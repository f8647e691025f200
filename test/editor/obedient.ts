import { byTask } from '../support/run.ts';

const MOST_TURNS = 100;
const HAND_BACK = 'SubagentHandback';

export const isSpecialist = ({ system }) => system.includes('You are one of the specialists in Kairos');

/** The agents that a reply of the engine names. */
export const agentsIn = (reply) =>
  [
    ...reply.matchAll(
      /^- (\S+)(?: on (\S+))?, with the prompt: (Briefing file: (.*))(?:\n.*to the agent (.*), and)?/gm,
    ),
  ].map(([, agent, model, prompt, file, continued]) => ({ agent, model, prompt, file, continued }));

export const tokenIn = (text) => [...text.matchAll(/Your token is (\S+)/g)].at(-1)?.[1];
export const taskIn = (text) => [...text.matchAll(/^Task: (.*)/gm)].at(-1)?.[1];

/** A scripted reply, as the tool calls of an agent inside an editor. */
export const withToken = ({ tools = [], result }, token) =>
  [...tools, ...(result ? [{ name: 'submit_result', input: result }] : [])].map(({ name, input }) => ({
    name,
    input: { token, ...input },
  }));

/**
 * A model that does as the generated files say, as the orchestrator and as each agent. `tasks` is as for `byTask`.
 * `host` gives the editor's own way to call one of our tools, and to start agents.
 */
export function obedient(tasks, host, start) {
  const replyTo = byTask(tasks);
  const turns = new Map();
  const opened = new Set();
  const call = (name, input = {}) => ({ tools: [host.tool(name, input)] });

  async function specialist(request) {
    const { text, toolResults } = request;
    const last = toolResults.join('\n');
    const file = [...`${text}\n${last}`.matchAll(/(?:Briefing file:|with the file) (\w+\.md)/g)].at(-1)?.[1];
    if (file && !opened.has(file)) {
      opened.add(file);
      return call('briefing', { file, token: tokenIn(text) });
    }
    if (request.turn === 0) return call('begin', { role: /role `(.*?)`/.exec(request.system)[1], request: start.text });
    const [, role, run] = /`begin` with the role (\S+) and the run ([\w-]+)/.exec(last) ?? [];
    if (/end your turn|Stop now/i.test(last))
      return request.tools.includes(HAND_BACK)
        ? { tools: [{ name: HAND_BACK, input: { message: 'Done' } }] }
        : { text: 'Done' };
    if (run) return call('begin', { role, run });
    if (last.includes('Call `more`')) return call('more', { token: tokenIn(text) });
    const token = tokenIn(text);
    turns.set(token, (turns.get(token) ?? -1) + 1);
    const reply = await replyTo({ ...request, task: taskIn(text), brief: text, turn: turns.get(token) });
    if (!reply) throw new Error(`no reply for ${taskIn(text)} after: ${last}`);
    if (reply.text) return reply;
    return {
      ...reply,
      result: undefined,
      tools: withToken(reply, token).map(({ name, input }) => host.tool(name, input)),
    };
  }

  function relay(request) {
    const last = request.toolResults.join('\n');
    // On a busy machine the first turn may come before the server has started.
    if (!request.text.includes('The run is ') && (!last || last.includes('No such tool')))
      return { ...call('start', start), delayMs: last ? 1000 : 0 };
    if (/end your turn/i.test(last) || (!last && /end your turn/i.test(request.text)))
      return { text: last || 'Ended.' };
    if (/denied|no such|error|failed/i.test(last) || request.turn > MOST_TURNS)
      return { text: request.text.slice(-3000) };
    const agents = agentsIn(last);
    return agents.length > 0 ? { tools: agents.map(host.agent) } : call('next');
  }

  return (request) => {
    if (request.tools.length === 0) return { text: 'A title' };
    return isSpecialist(request) ? specialist(request) : relay(request);
  };
}
