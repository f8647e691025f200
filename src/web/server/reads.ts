import { basename } from 'node:path';
import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { parseArtifact } from '../../app/document/read.ts';
import { artifactNames } from '../../artifacts/names.ts';
import { usageOfRuns } from '../../artifacts/saved-usage.ts';
import { readArtifact } from '../../engine/artifact-files.ts';
import type { Store } from '../../engine/store.ts';
import { chainOfRun } from '../../flows/track/steps/runs.ts';
import type { Repo } from '../../lib/repo.ts';
import { diffOf } from '../views/diff.ts';
import { gateView } from '../views/gate.ts';
import { highlighted } from '../views/highlight.ts';
import { inboxOf, searchRuns } from '../views/lists.ts';
import { logOf, runView } from '../views/run.ts';
import { usageOver } from '../views/usage.ts';
import type { RunIndex } from './run-index.ts';

const COMMIT = '{[0-9a-f]{40,64}}';

/** The run that a path names. The name is checked before it becomes part of a file's path. */
export function runIdIn(c: Context, store: Store): string {
  const id = c.req.param('id') ?? '';
  if (store.ids().includes(id)) return id;
  throw new HTTPException(404, { message: `There is no run "${id}".` });
}

export function readRoutes(repo: Repo, store: Store, index: RunIndex): Hono {
  const runs = async () => {
    await index.refresh();
    return index.runs();
  };
  const runIn = (c: Context) => index.read(runIdIn(c, store));

  return new Hono()
    .get('/inbox', async (c) => c.json(inboxOf(basename(repo.root), await runs())))
    .get('/runs', async (c) => c.json(searchRuns(await runs(), c.req.query())))
    .get('/usage', async (c) => c.json(usageOver(await runs(), await usageOfRuns(repo, store.ids()), c.req.query())))
    .get('/runs/:id', async (c) => c.json(await runView(repo, store, await runIn(c))))
    .get('/runs/:id/log', async (c) => c.json(await logOf(store, runIdIn(c, store))))
    .get('/runs/:id/signals', async (c) => {
      const chain = await chainOfRun(repo, runIdIn(c, store));
      if (!chain) throw new HTTPException(404, { message: 'Only a track has a signal chain.' });
      return c.json(chain);
    })
    .get('/runs/:id/documents', (c) => c.json(artifactNames(repo, runIdIn(c, store))))
    .get('/runs/:id/document', (c) => {
      const [id, name = ''] = [runIdIn(c, store), c.req.query('name')];
      if (!artifactNames(repo, id).includes(name))
        throw new HTTPException(404, { message: `${id} has no document "${name}".` });
      return c.json(parseArtifact(name, readArtifact(repo, id, name).text));
    })
    .get('/runs/:id/gates/:key', async (c) => c.json(await gateView(repo, store, await runIn(c), c.req.param('key'))))
    .get(`/diff/:from${COMMIT}/:to${COMMIT}`, async (c) =>
      c.json(highlighted(await diffOf(repo, c.req.param('from'), c.req.param('to')))),
    );
}
