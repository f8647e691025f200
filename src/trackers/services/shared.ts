import { KairosError } from '../../lib/errors.ts';
import { hasStatus } from '../http.ts';
import type { Comments } from '../types.ts';

export const query = (parameters: Record<string, string | number>): string =>
  Object.entries(parameters)
    .map(([name, value]) => `${name}=${encodeURIComponent(value)}`)
    .join('&');

export const idOf = ({ id }: { id: number | string }): string => String(id);

export const listed = (comments: { id: number | string; body: string | null }[]) =>
  comments.map((comment) => ({ id: idOf(comment), body: comment.body ?? '' }));

/** A comment on a line, or in the conversation where the service refuses a line that is not in the diff. */
export function onLineOr(conversation: Comments, onLine: Comments): Comments {
  return {
    list: async () => (await Promise.all([onLine.list(), conversation.list()])).flat(),
    create: (body) =>
      onLine.create(body).catch((error) => {
        // These statuses also mean other things, and the services tell the cause only in words.
        if (hasStatus(error, 400, 422) && /line|path|position|diff|commit/i.test(error.message))
          return conversation.create(body);
        throw error;
      }),
  };
}

/** For `catch`: a failed job is still reported when its log has expired or is out of the token's reach. */
export function noLog(error: unknown): string {
  if (error instanceof KairosError) return `(Its log could not be read: ${error.message})`;
  throw error;
}

/** Asks once for each distinct argument. */
export function memoized<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => known.get(key) ?? (known.set(key, compute(key)).get(key) as Value);
}
