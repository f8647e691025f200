import { setImmediate } from 'node:timers/promises';
import type { SDKMessage } from '@anthropic-ai/claude-agent-sdk';

type Input = Record<string, unknown>;

const EDITING = ['Edit', 'Write'];
const TRAILING_BLANKS = /(?<![^\S\r\n])[^\S\r\n]+$/gm;

/** The host mends some broken JSON, and its version then stands. */
function parsed(json = '{}'): Input {
  try {
    return JSON.parse(json);
  } catch {
    return {};
  }
}

/** Follows the edits and commands of the reply under way, for what Claude Code's hooks don't tell. */
export function followToolUses() {
  // The host runs no hook for an edit that it finds invalid, so each counts as failed until it has succeeded.
  const edits = new Set<string>();
  const succeeded = new Set<string>();
  const streamed = new Map<string, string>();
  let streaming = '';
  let commandFailed = false;
  // Messages that arrived together with a hook's request are read first.
  const caughtUp = () => setImmediate();

  return {
    see(message: SDKMessage): void {
      for (const block of message.type === 'assistant' ? message.message.content : [])
        if (block.type === 'tool_use' && EDITING.includes(block.name)) edits.add(block.id);
      if (message.type !== 'stream_event') return;
      const { event } = message;
      if (event.type === 'content_block_start') streaming = 'id' in event.content_block ? event.content_block.id : '';
      if (event.type === 'content_block_delta' && event.delta.type === 'input_json_delta')
        streamed.set(streaming, (streamed.get(streaming) ?? '') + event.delta.partial_json);
    },
    noteSuccess: (id: string) => void succeeded.add(id),
    noteFailedCommand: () => void (commandFailed = true),

    /** The host strips blanks from the ends of the lines that an agent writes, which breaks snapshots and fixtures. */
    async asWritten(id: string, input: Input): Promise<Input> {
      await caughtUp();
      const written = parsed(streamed.get(id));
      const wasStripped = ([key, text]: [string, unknown]) =>
        ['new_string', 'content'].includes(key) &&
        typeof text === 'string' &&
        text.replace(TRAILING_BLANKS, '') === input[key];
      return { ...input, ...Object.fromEntries(Object.entries(written).filter(wasStripped)) };
    },

    /** An agent saves a request by giving its result with its last edits. The host would take it even if they failed. */
    async objectionToResult(): Promise<string | undefined> {
      await caughtUp();
      if (!commandFailed && [...edits].every((id) => succeeded.has(id))) return undefined;
      return 'An edit or a command in this reply failed. Look at it, then give your result again.';
    },

    endReply(): void {
      edits.clear();
      streamed.clear();
      commandFailed = false;
    },
  };
}

export type ToolUses = ReturnType<typeof followToolUses>;
