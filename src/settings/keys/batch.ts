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
  'batch-parallel': key(wholeNumber, 3),
  'watch-label': key(text, 'kairos'),
  'watch-budget': key(dollars, 50, 'confirmed'),
  temporal: optionalKey(temporalAddress, 'personal'),
  'temporal-remote': optionalKey(text, 'personal'),
  'worker-timeout': key(workerTimeout, 60),
};
