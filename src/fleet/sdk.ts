import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Client, DataConverter } from '@temporalio/client';
import { peerDependencies } from '../../package.json';
import { hasCode, KairosError, messageOf, UsageError } from '../lib/errors.ts';
import { yesNo } from '../settings/key.ts';

interface Packages {
  client: typeof import('@temporalio/client');
  worker: typeof import('@temporalio/worker');
  activity: typeof import('@temporalio/activity');
}

export type PayloadCodec = NonNullable<DataConverter['payloadCodecs']>[number];

const load = createRequire(import.meta.url);
const RECONNECT_MS = 3_000;

export function sdkPath(name: keyof Packages | 'workflow'): string {
  try {
    return load.resolve(`@temporalio/${name}/package.json`).replace(/\/package\.json$/, '');
  } catch (error) {
    if (!hasCode(error, 'MODULE_NOT_FOUND')) throw error;
    const packages = Object.entries(peerDependencies).map(([peer, range]) => `'${peer}@${range}'`);
    throw new UsageError(
      'This needs the Temporal SDK, which is an optional install.',
      `Put it beside Kairos: npm install --global ${packages.join(' ')}`,
    );
  }
}

export function sdk<Name extends keyof Packages>(name: Name): Packages[Name] {
  sdkPath(name);
  return load(`@temporalio/${name}`);
}

function fileIn(variable: string): Buffer | undefined {
  const path = process.env[variable];
  try {
    return path ? readFileSync(path) : undefined;
  } catch (error) {
    throw new UsageError(`${variable}: ${messageOf(error)}`);
  }
}

export const namespace = (): string => process.env.TEMPORAL_NAMESPACE || 'default';

/** From the variables that Temporal's own command reads. A key or a certificate turns TLS on. */
export function connectionOptions(address: string) {
  const { TEMPORAL_API_KEY: apiKey, TEMPORAL_TLS: wanted, TEMPORAL_TLS_SERVER_NAME: name } = process.env;
  const [authority, crt, key] = ['SERVER_CA_CERT', 'CLIENT_CERT', 'CLIENT_KEY'].map((part) =>
    fileIn(`TEMPORAL_TLS_${part}_PATH`),
  );
  if (!crt !== !key)
    throw new UsageError('TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH are needed together.');
  const secure = wanted
    ? wanted === '1' || (wanted !== '0' && yesNo(wanted))
    : Boolean(apiKey || authority || crt || name);
  return {
    address,
    apiKey: apiKey || undefined,
    tls: secure && {
      serverNameOverride: name || undefined,
      serverRootCACertificate: authority,
      clientCertPair: crt && key && { crt, key },
    },
  };
}

export function unreachable(address: string, error: unknown, hint?: string): KairosError {
  const cause = error instanceof Error && error.cause ? ` (${messageOf(error.cause)})` : '';
  return new KairosError(
    `Temporal at ${address} could not be used: ${messageOf(error)}${cause}`,
    hint ?? 'Check the address, TEMPORAL_NAMESPACE, TEMPORAL_API_KEY and the TEMPORAL_TLS variables.',
  );
}

/** Calls `use` with a connected client, and closes it afterwards. */
export async function withClient<T>(
  address: string,
  use: (client: Client) => Promise<T>,
  payloadCodecs: PayloadCodec[] = [],
): Promise<T> {
  const { Client: TemporalClient, Connection } = sdk('client');
  const options = { ...connectionOptions(address), channelArgs: { 'grpc.max_reconnect_backoff_ms': RECONNECT_MS } };
  const fail = (error: unknown) => Promise.reject(unreachable(address, error));
  const connection = await Connection.connect(options).catch(fail);
  try {
    await connection.workflowService.describeNamespace({ namespace: namespace() }).catch(fail);
    return await use(new TemporalClient({ connection, namespace: namespace(), dataConverter: { payloadCodecs } }));
  } finally {
    await connection.close();
  }
}

export const isNamed = (error: unknown, name: string): error is Error => error instanceof Error && error.name === name;
