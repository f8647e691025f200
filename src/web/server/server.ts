import { once, setMaxListeners } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { streamSSE } from 'hono/streaming';
import { openSyncedStore } from '../../app/store.ts';
import { hasCode, KairosError, MissingText, messageOf, UsageError } from '../../lib/errors.ts';
import type { Repo } from '../../lib/repo.ts';
import { readAsset } from '../../app/document/assets.ts';
import { actionRoutes } from './actions.ts';
import { draftRoutes } from './drafts.ts';
import { contentPolicy, guard, newSecret } from './guard.ts';
import { backgroundRuns } from './background.ts';
import { readRoutes } from './reads.ts';
import { openRunIndex, type RunIndex } from './run-index.ts';

export interface Dashboard {
  url: string;
  /** Leads to `url`, once. */
  launchUrl: string;
  /** Resolves after the signal aborts, when the runs that were driven from here have paused. */
  closed: Promise<unknown>;
}

const LOOPBACK = '127.0.0.1';
const RECONNECT_MS = 1000;

const ASSETS = [
  ['/', 'index.html', 'text/html'],
  ['/main.js', 'main.js', 'text/javascript'],
  ['/app.css', 'app.css', 'text/css'],
  ['/icon.svg', 'icon.svg', 'image/svg+xml'],
] as const;

function pageRoutes({ changes }: RunIndex): Hono {
  const routes = new Hono();
  for (const [path, name, type] of ASSETS) {
    const content = readAsset(name);
    routes.get(path, (c) => c.body(content, 200, { 'Content-Type': `${type}; charset=utf-8` }));
  }
  // Only the ids of changed runs are sent. A page fetches its data again, so missed events do no harm.
  return routes.get('/api/events', (c) =>
    streamSSE(c, async (stream) => {
      const send = (ids: string[]) => void stream.writeSSE({ data: JSON.stringify(ids), retry: RECONNECT_MS });
      changes.on('change', send);
      send([]);
      await new Promise<void>((resolve) => stream.onAbort(resolve));
      changes.off('change', send);
    }),
  );
}

const hintOf = (error: Error) =>
  error instanceof KairosError && !(error instanceof MissingText) ? error.hint : undefined;

function statusOf(error: Error) {
  if (error instanceof HTTPException) return error.status;
  if (error instanceof KairosError) return error instanceof UsageError ? 400 : 409;
  console.error(error);
  return 500;
}

export async function startDashboard(repo: Repo, port: number, signal: AbortSignal): Promise<Dashboard> {
  const [token, ticket] = [newSecret(), newSecret()];
  const store = openSyncedStore(repo);
  const index = await openRunIndex(store, signal);
  const background = backgroundRuns(signal);
  setMaxListeners(0, signal);

  const app = new Hono<{ Bindings: HttpBindings }>()
    .use(contentPolicy, guard(token, ticket))
    .route(`/${token}/`, pageRoutes(index))
    .route(`/${token}/api`, readRoutes(repo, store, index))
    .route(`/${token}/api`, draftRoutes(repo))
    .route(`/${token}/api`, actionRoutes(repo, store, index, background))
    .onError((error, c) => c.json({ error: messageOf(error), hint: hintOf(error) }, statusOf(error)));

  // The engine runs in this process too, and its `fetch` needs Node's own Request and Response.
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  // The default is a new port each time. On a known one, another program could leave a service worker that sees the token.
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (error) {
    if (!hasCode(error, 'EADDRINUSE', 'EACCES')) throw error;
    throw new UsageError(`Port ${port} is taken, or not yours to use.`, 'Leave out --port, and a free one is picked.');
  }
  const origin = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  const aborted = signal.aborted ? Promise.resolve() : once(signal, 'abort');
  return {
    url: `${origin}/${token}/`,
    launchUrl: `${origin}/${ticket}`,
    closed: aborted.then(() => {
      server.close().closeAllConnections();
      return background.settled();
    }),
  };
}
