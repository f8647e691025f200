import { createReadStream, existsSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import * as z from 'zod';
import type { Usage } from '../engine/host.ts';

const count = z.number().catch(0);

const Reply = z.object({
  type: z.literal('assistant'),
  timestamp: z.string(),
  message: z.object({
    id: z.string(),
    model: z.string(),
    usage: z.object({
      input_tokens: count,
      output_tokens: count,
      cache_creation_input_tokens: count,
      cache_read_input_tokens: count,
    }),
  }),
});

function replyIn(line: string): z.infer<typeof Reply> | undefined {
  try {
    return Reply.safeParse(JSON.parse(line)).data;
  } catch {
    return undefined;
  }
}

/** Reads a Claude Code transcript as it grows. Each reading gives what was used since the last, from `since` on. */
export function transcriptMeter(since: string): (path: string) => Promise<Usage[]> {
  const outputs = new Map<string, number>();
  let start = 0;
  return async (path) => {
    if (!existsSync(path)) return [];
    const added = await buffer(createReadStream(path, { start }));
    const whole = added.subarray(0, added.lastIndexOf('\n') + 1);
    start += whole.length;
    return whole
      .toString()
      .split('\n')
      .flatMap((line) => {
        const reply = replyIn(line);
        if (!reply || reply.timestamp < since) return [];
        const { id, model, usage } = reply.message;
        // A reply has a line for each of its blocks, and only its output grows from line to line.
        const counted = outputs.get(id);
        const output = Math.max(0, usage.output_tokens - (counted ?? 0));
        outputs.set(id, (counted ?? 0) + output);
        const {
          input_tokens: input,
          cache_creation_input_tokens: cacheWrite,
          cache_read_input_tokens: cacheRead,
        } = usage;
        const context =
          counted === undefined ? { input, cacheWrite, cacheRead } : { input: 0, cacheWrite: 0, cacheRead: 0 };
        return output + context.input + context.cacheWrite + context.cacheRead > 0 ? { model, output, ...context } : [];
      });
  };
}
