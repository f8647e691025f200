import type { Context } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import * as z from 'zod';
import { MOST_REQUEST_BYTES } from '../../app/start.ts';
import { UsageError } from '../../lib/errors.ts';

function refuseLongBody(): never {
  throw new UsageError(`That is too long: a text may be at most ${MOST_REQUEST_BYTES} bytes.`);
}

export const limitBody = bodyLimit({ maxSize: 10 * MOST_REQUEST_BYTES, onError: refuseLongBody });

export async function bodyOf<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  const parsed = schema.safeParse(await c.req.json().catch(() => undefined));
  if (parsed.success) return parsed.data;
  throw new UsageError('The request is malformed.', z.prettifyError(parsed.error));
}
