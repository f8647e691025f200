import { randomUUID } from 'node:crypto';
import { progressIn } from '../../../src/hosts/scripted/script.ts';
import { toolUses } from './shared.ts';

const textOf = (content) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('\n');

/** OpenAI's Responses API, as Codex speaks it. */
export const responses = {
  serves: (path) => path.endsWith('/responses'),

  read({ model, instructions, input, tools = [], reasoning }) {
    const fromModel = (item) => item.role === 'assistant' || /_call$/.test(item.type);
    const texts = input.map((item) => textOf(item.content ?? item.output));
    return {
      ...progressIn(
        input.flatMap((item, index) => {
          if (!fromModel(item)) return { from: item.role === 'user' ? 'user' : 'tool', text: texts[index] };
          return index > 0 && fromModel(input[index - 1]) ? [] : { from: 'model', text: '' };
        }),
      ),
      system: [instructions, ...texts.filter((_, index) => input[index].role === 'developer')].join('\n'),
      model,
      effort: reasoning?.effort,
      tools: tools.map((tool) => tool.name ?? tool.type),
      toolResults: input
        .slice(input.findLastIndex(fromModel) + 1)
        .flatMap((item) => (item.output ? textOf(item.output) : [])),
      text: texts.join('\n'),
    };
  },

  events(answer, tokens, request) {
    const calls = toolUses(answer, request).map(({ name, input }) => ({
      call_id: `call_${randomUUID().slice(0, 8)}`,
      name,
      ...(typeof input === 'string'
        ? { type: 'custom_tool_call', input }
        : { type: 'function_call', arguments: JSON.stringify(input) }),
    }));
    const said = answer.text
      ? [{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text: answer.text }] }]
      : [];
    const input_tokens = tokens.input + tokens.cacheRead;
    const usage = {
      input_tokens,
      input_tokens_details: { cached_tokens: tokens.cacheRead },
      output_tokens: tokens.output,
      total_tokens: input_tokens + tokens.output,
    };
    const id = `resp_${randomUUID()}`;
    return [
      { type: 'response.created', response: { id } },
      ...[...said, ...calls].map((item) => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response: { id, usage } },
    ];
  },
};
