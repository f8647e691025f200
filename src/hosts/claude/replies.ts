import type { SDKMessage } from '@anthropic-ai/claude-agent-sdk';
import type { Turns } from '../turns.ts';

type InputTokens = Partial<
  Record<'input_tokens' | 'cache_creation_input_tokens' | 'cache_read_input_tokens', number | null>
>;

const inputOf = (usage: InputTokens | undefined) =>
  (usage?.input_tokens ?? 0) + (usage?.cache_creation_input_tokens ?? 0) + (usage?.cache_read_input_tokens ?? 0);

/** Counts replies in the host's messages. For a message that ends one, gives the reason why the model stopped. */
export function replyCounter(turns: Turns): (message: SDKMessage) => string | undefined {
  let id: string | undefined;
  let input = 0;
  let stopReason: string | null = null;

  function count(): string {
    turns.countReply(input);
    return stopReason ?? 'end_turn';
  }

  return (message) => {
    if (message.type === 'user') turns.add(message.message.content);
    if (message.type === 'assistant' && !message.error) {
      const reply = message.message;
      turns.add(reply.content);
      if (reply.id === id) return undefined;
      // It had no stream: the host asks without one after a stream has failed.
      [id, input, stopReason] = [reply.id, inputOf(reply.usage), reply.stop_reason];
      return count();
    }
    if (message.type !== 'stream_event') return undefined;
    const { event } = message;
    if (event.type === 'message_start') [id, input] = [event.message.id, inputOf(event.message.usage)];
    // Some gateways know the input only at the end.
    if (event.type === 'message_delta') [input, stopReason] = [input || inputOf(event.usage), event.delta.stop_reason];
    return event.type === 'message_stop' ? count() : undefined;
  };
}
