import { hash } from 'node:crypto';
import type { Payload } from '@temporalio/client';

export type HoldingCodec = ReturnType<typeof holdingCodec>;

const ENCODING = 'kairos/held';
const HELD = /^\{"held":"([\w-]+)"/;

const textOf = (bytes?: Uint8Array | null) => Buffer.from(bytes ?? []).toString();

/**
 * Keeps a flow's inputs and results out of Temporal, which gets only their digests. The values are kept in
 * memory: a flow's workflow ends when its worker releases the run, and the journal has all that must last.
 */
export function holdingCodec() {
  const playbacks = new Map<string, Map<string, Payload>>();

  function encode(payload: Payload): Payload {
    const playback = HELD.exec(textOf(payload.data?.subarray(0, 64)))?.[1];
    if (!playback || !payload.data) return payload;
    const digest = hash('sha256', payload.data);
    playbacks.get(playback)?.set(digest, payload);
    return { metadata: { encoding: Buffer.from(ENCODING) }, data: Buffer.from(`${playback}/${digest}`) };
  }

  function decode(payload: Payload): Payload {
    if (textOf(payload.metadata?.encoding) !== ENCODING) return payload;
    const [playback = '', digest = ''] = textOf(payload.data).split('/');
    const held = playbacks.get(playback)?.get(digest);
    if (held) return held;
    throw new Error('This flow belongs to an earlier hold on its run.');
  }

  return {
    encode: async (payloads: Payload[]) => payloads.map(encode),
    decode: async (payloads: Payload[]) => payloads.map(decode),
    open: (playback: string) => void playbacks.set(playback, new Map()),
    close: (playback: string) => void playbacks.delete(playback),
  };
}
