import { UsageError } from '../../lib/errors.ts';
import { dollars, key, optionalKey, text, wholeNumber } from '../key.ts';

const TEMPORAL_PORT = 7233;
/** Workers send a heartbeat every two seconds. */
const LEAST_TIMEOUT = 10;

export function temporalAddress(value: string): string {
  const [, host, port = TEMPORAL_PORT] = /^([\w.-]+|\[[\da-f:]+\])(?::(\d{1,5}))?$/i.exec(value.trim()) ?? [];
  if (!host) throw new UsageError(`"${value}" is not a host and port, such as localhost:${TEMPORAL_PORT}.`);
  return `${host}:${port}`;
}

function workerTimeout(value: string): number {
  if (wholeNumber(value) < LEAST_TIMEOUT) throw new UsageError(`It must be at least ${LEAST_TIMEOUT} seconds.`);
  return Number(value);
}

export const batchKeys = {
  /** Number. How many runs `batch`, `watch` or a worker works on at once. */
  'batch-parallel': key(wholeNumber, 3),
  /** Text. The label on which `kairos watch` starts a run. */
  'watch-label': key(text, 'kairos'),
  /** Dollars. The cap of `kairos watch` for each day (UTC). */
  'watch-budget': key(dollars, 50, 'confirmed'),
  /** Host and port. The Temporal server that hands runs to workers. */
  temporal: optionalKey(temporalAddress, 'personal'),
  /** Remote's name or URL. The private git remote that workers share. */
  'temporal-remote': optionalKey(text, 'personal'),
  /** Seconds. How long a worker may be silent before others take its runs. */
  'worker-timeout': key(workerTimeout, 60),
};
