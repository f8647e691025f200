import { randomUUID } from 'node:crypto';
import { type Answer, type Entry, progressIn, type ToolUse, type WireFormat } from './script.ts';

type Content = string | { type: string; text?: string; content?: Content }[];

interface Body {
  model?: string;
  system?: Content;
  messages: { role: string; content: Content }[];
  tools?: { name: string }[];
  output_config?: { effort?: string };
}

const blocksOf = (content: Content = []) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content);

function textsOf(content: Content | undefined): string[] {
  return blocksOf(content).flatMap((block) => block.text ?? textsOf('content' in block ? block.content : undefined));
}

const entryOf = ({ role, content }: Body['messages'][number]): Entry => ({
  from: role === 'assistant' ? 'model' : 'user',
  text: blocksOf(content)
    .flatMap(({ text }) => text ?? [])
    .join('\n'),
});

function hostTool({ name, input }: ToolUse): ToolUse {
  const file_path = input.path;
  if (name === 'read') return { name: 'Read', input: { file_path } };
  if (name === 'write') return { name: 'Write', input: { file_path, content: input.content } };
  if (name === 'edit') return { name: 'Edit', input: { file_path, old_string: input.from, new_string: input.to } };
  return { name, input };
}

function blocksFor({ text, tools = [], result }: Answer) {
  const uses = [
    ...tools.map(hostTool),
    ...(result === undefined ? [] : [{ name: 'StructuredOutput', input: result }]),
  ].map(({ name, input }) => ({
    start: { type: 'tool_use', id: `toolu_${randomUUID().slice(0, 8)}`, name, input: {} },
    delta: { type: 'input_json_delta', partial_json: JSON.stringify(input) },
  }));
  if (!text && uses.length > 0) return uses;
  return [{ start: { type: 'text', text: '' }, delta: { type: 'text_delta', text: text || 'Done.' } }, ...uses];
}

/** The Messages API, directly or on Vertex, where the model is part of the address. */
export const anthropic: WireFormat<Body> = {
  serves: (path) => /\/v1\/messages$|:streamRawPredict$/.test(path),

  read({ model, system, messages, tools = [], output_config }, path) {
    const texts = messages.flatMap(({ content }) => textsOf(content));
    const lastTurn = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
    return {
      ...progressIn(messages.map(entryOf)),
      system: textsOf(system).join('\n'),
      model: model ?? /models\/(.*):/.exec(path)?.[1] ?? '',
      effort: output_config?.effort,
      tools: tools.map(({ name }) => name),
      toolResults: lastTurn
        .flatMap(({ content }) => blocksOf(content))
        .flatMap((block) => (block.type === 'tool_result' ? textsOf([block]).join('\n') : [])),
      text: texts.join('\n'),
    };
  },

  events(answer, tokens, { model }) {
    const blocks = blocksFor(answer);
    const usage = {
      input_tokens: tokens.input,
      cache_creation_input_tokens: tokens.cacheWrite,
      cache_read_input_tokens: tokens.cacheRead,
      output_tokens: 0,
    };
    const id = `msg_${randomUUID()}`;
    const stop_reason = answer.stopReason ?? (blocks.at(-1)?.start.type === 'tool_use' ? 'tool_use' : 'end_turn');
    return [
      { type: 'message_start', message: { id, type: 'message', role: 'assistant', model, content: [], usage } },
      ...blocks.flatMap(({ start, delta }, index) => [
        { type: 'content_block_start', index, content_block: start },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: tokens.output } },
      { type: 'message_stop' },
    ];
  },
};
