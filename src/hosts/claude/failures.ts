import { setImmediate } from 'node:timers/promises';
import type { SDKMessage } from '@anthropic-ai/claude-agent-sdk';

/**
 * Follows the edits and commands of one reply. An agent saves a request by giving its result in the same reply, and
 * Claude Code would accept that result even if they had failed.
 */
export function replyFailures() {
  // The host runs no hook for an edit that it finds invalid, so each counts as failed until it has succeeded.
  const edits = new Set<string>();
  const succeeded = new Set<string>();
  let commandFailed = false;
  return {
    see(message: SDKMessage): void {
      for (const block of message.type === 'assistant' ? message.message.content : [])
        if (block.type === 'tool_use' && ['Edit', 'Write'].includes(block.name)) edits.add(block.id);
    },
    noteSuccess: (id: string) => void succeeded.add(id),
    noteFailedCommand: () => void (commandFailed = true),
    /** Why the reply's result can't be taken yet. */
    async objection(): Promise<string | undefined> {
      // Messages that arrived together with the hook's request are read first.
      await setImmediate();
      if (!commandFailed && [...edits].every((id) => succeeded.has(id))) return undefined;
      return 'An edit or a command in this reply failed. Look at it, then give your result again.';
    },
    endReply(): void {
      edits.clear();
      commandFailed = false;
    },
  };
}

export type ReplyFailures = ReturnType<typeof replyFailures>;
