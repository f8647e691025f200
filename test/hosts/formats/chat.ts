import { randomUUID } from 'node:crypto';
import { progressIn } from '../../../src/hosts/scripted/script.ts';
import { toolUses } from './shared.ts';

const textOf = ({ content }) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('\n');

/** Chat Completions, as OpenCode speaks it to a local model. */
export const chat = {
  serves: (path) => path.endsWith('/chat/completions'),

  read({ model, messages, tools = [], reasoning_effort }) {
    const from = (role, among = messages) => among.filter((message) => message.role === role).map(textOf);
    return {
      ...progressIn(
        messages.map((message) => ({
          from: message.role === 'assistant' ? 'model' : message.role,
          text: textOf(message),
        })),
      ),
      system: from('system').join('\n'),
      model,
      effort: reasoning_effort,
      tools: tools.map((tool) => tool.function.name),
      toolResults: from('tool', messages.slice(messages.findLastIndex(({ role }) => role === 'assistant'))),
      text: messages
        .filter(({ role }) => role !== 'system')
        .map(textOf)
        .join('\n'),
    };
  },

  events(answer, tokens, request) {
    const tool_calls = toolUses(answer, request).map(({ name, input }, index) => ({
      index,
      id: `call_${randomUUID().slice(0, 8)}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }));
    const usage = {
      prompt_tokens: tokens.input + tokens.cacheRead,
      prompt_tokens_details: { cached_tokens: tokens.cacheRead },
      completion_tokens: tokens.output,
    };
    return [
      { choices: [{ index: 0, delta: { role: 'assistant', content: answer.text, tool_calls } }] },
      { choices: [{ index: 0, delta: {}, finish_reason: tool_calls.length > 0 ? 'tool_calls' : 'stop' }], usage },
    ];
  },
};
