import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { KAIROS } from '../support/project.ts';
import { byTask, REQUEST } from '../support/run.ts';
import { agentsIn, taskIn, tokenIn, withToken } from './obedient.ts';

export const AN_AGENT = /with the prompt/;
export const start = (editor, text = REQUEST) => editor.call('start', { text });
export const briefings = ({ home }) => readdirSync(join(home, '.local/state/kairos/briefings'));

const clients = [];
export const closeEditors = () => Promise.all(clients.splice(0).map((client) => client.close()));

export const choose =
  (word, more = {}) =>
  (form) => ({
    action: 'accept',
    content: { decision: form.requestedSchema.properties.decision.enum.find((each) => each.startsWith(word)), ...more },
  });

/** `kairos mcp` with the official client as its editor. `person` answers each form; without one, there are no forms. */
export async function openEditor(project, { person, args = ['--host', 'vscode'] } = {}) {
  const client = new Client({ name: 'test', version: '1' }, { capabilities: person ? { elicitation: {} } : {} });
  const forms = [];
  const replies = [];
  if (person) {
    client.setRequestHandler('elicitation/create', ({ params }, context) => {
      forms.push(params);
      return person(params, context.mcpReq.signal);
    });
  }
  const server = { command: process.execPath, args: [KAIROS, 'mcp', ...args], cwd: project.root, env: project.env };
  const transport = new StdioClientTransport(server);
  clients.push(client);
  await client.connect(transport);

  async function call(name, input = {}) {
    const { content } = await client.callTool({ name, arguments: input }, { timeout: 180_000 });
    if (['start', 'next'].includes(name)) replies.push(content[0].text);
    return content[0].text;
  }

  /** A whole answer, however many parts it comes in. */
  async function whole(first, token = tokenIn(first)) {
    let text = '';
    for (let part = first; ; part = await call('more', { token })) {
      const kept = part.replace(/\n\[Call `more` for the rest.]$|^This is still running.*/, '');
      text += kept;
      if (kept === part) return text;
    }
  }

  /** Does a briefing's task as the script says, and gives the last tool's answer. */
  async function work(file, tasks) {
    const brief = await whole(await call('briefing', { file }));
    const token = tokenIn(brief);
    for (let turn = 0; ; turn++) {
      const reply = await byTask(tasks)({ task: taskIn(brief), brief, turn });
      let answer;
      for (const { name, input } of withToken(reply, token)) answer = await whole(await call(name, input), token);
      if (reply.result) return answer;
    }
  }

  /** Follows the engine's replies until one matches `until`. */
  async function follow(first, tasks, until = /end your turn/i) {
    for (let reply = await first; ; reply = await call('next')) {
      if (until.test(reply)) return reply;
      if (!reply.includes('`next`')) throw new Error(reply);
      await Promise.all(agentsIn(reply).map(({ file }) => work(file, tasks)));
    }
  }

  return { forms, replies, call, whole, work, follow, pid: transport.pid, close: () => client.close() };
}
