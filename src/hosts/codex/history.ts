import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Conversation } from '../../engine/host.ts';
import { readText } from '../../lib/files.ts';

export interface Item {
  type: string;
  role?: string;
  call_id?: string;
}

/** A call whose answer was never recorded is the result that ended a call, or one that an interruption cut off. */
function withAnswers(items: Item[]): Item[] {
  const answered = new Set(items.flatMap(({ type, call_id }) => (type.endsWith('_output') ? [call_id] : [])));
  return items.flatMap((item) =>
    item.call_id && !answered.has(item.call_id) && /^(function|custom_tool)_call$/.test(item.type)
      ? [item, { type: `${item.type}_output`, call_id: item.call_id, output: 'Your turn ended here.' }]
      : item,
  );
}

/**
 * Keeps a thread's items with the run. Codex's own threads would be stored in the user's Codex folder, where they
 * show up among the user's sessions and `kairos clean` can't remove them.
 */
export function openHistory(conversation: Conversation | undefined): { earlier: Item[]; add(item: Item): void } {
  if (!conversation) return { earlier: [], add() {} };
  const file = join(conversation.folder, 'codex.jsonl');
  if (!conversation.next) rmSync(file, { force: true });
  const lines = (readText(file) ?? '').split('\n').slice(0, -1);
  const earlier = withAnswers(lines.map((line): Item => JSON.parse(line)));
  conversation.onStart(earlier.length > 0);
  let unanswered = '';
  return {
    earlier,
    add(item) {
      // Codex adds its own instructions to each thread.
      if (item.role === 'developer') return;
      unanswered += `${JSON.stringify(item)}\n`;
      // A message that gets no reply is sent again, so it is written only with the reply.
      if (item.role === 'user') return;
      appendFileSync(file, unanswered);
      unanswered = '';
    },
  };
}
