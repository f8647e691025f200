import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import * as z from 'zod';
import { personIn } from '../../engine/answer.ts';
import type { DriveOptions } from '../../flows/drive.ts';
import { drive } from '../../app/drive.ts';
import { checkRequest, MOST_REQUEST_BYTES, startRun } from '../../app/start.ts';
import { answerAndGoOn, stopRun, tellRun } from '../../app/steer.ts';
import type { Store } from '../../engine/store.ts';
import { KairosError, UsageError } from '../../lib/errors.ts';
import { DISPOSITIONS, type Disposition } from '../../engine/rows.ts';
import { dollars } from '../../settings/key.ts';
import type { Repo } from '../../lib/repo.ts';
import { showingOf } from '../views/gate.ts';
import type { Pilot } from './background.ts';
import { runIdIn } from './reads.ts';
import type { RunIndex } from './run-index.ts';

const start = z.object({ request: z.string(), budget: z.string().optional(), unattended: z.boolean().optional() });

const answer = z.object({
  /** The version of the gate that the page showed. */
  seen: z.string(),
  choice: z.enum(['approve', 'changes', 'skip']),
  text: z.string().optional(),
  option: z.string().optional(),
  dispositions: z.record(z.string(), z.enum(Object.keys(DISPOSITIONS) as Disposition[])).optional(),
  answers: z.record(z.string(), z.string()).optional(),
});

export type SentAnswer = z.infer<typeof answer>;

const MOST_BODY_BYTES = 10 * MOST_REQUEST_BYTES;

async function bodyOf<T>(c: Context, schema: z.ZodType<T>): Promise<T> {
  const parsed = schema.safeParse(await c.req.json().catch(() => undefined));
  if (parsed.success) return parsed.data;
  throw new UsageError('The request is malformed.', z.prettifyError(parsed.error));
}

function refuseLongBody(): never {
  throw new UsageError(`That is too long: a text may be at most ${MOST_REQUEST_BYTES} bytes.`);
}

export function actionRoutes(repo: Repo, store: Store, index: RunIndex, pilot: Pilot): Hono {
  const runIn = (c: Context) => index.read(runIdIn(c, store));

  async function go(c: Context, id: string, move: (options: DriveOptions) => Promise<unknown>) {
    await pilot.go(move);
    return c.json(await index.read(id));
  }

  const driveOn = (c: Context, id: string) =>
    go(c, id, async (options) => {
      if (!(await drive(repo, id, options))) throw new KairosError(`${id} is open in another process.`);
    });

  return new Hono()
    .use(bodyLimit({ maxSize: MOST_BODY_BYTES, onError: refuseLongBody }))
    .post('/runs', async (c) => {
      const { request, budget, unattended } = await bodyOf(c, start);
      const budgetUsd = budget?.trim() ? dollars(budget.trim()) : undefined;
      return driveOn(c, await startRun(repo, { request, budgetUsd, unattended }));
    })
    .post('/runs/:id/resume', (c) => driveOn(c, runIdIn(c, store)))
    .post('/runs/:id/stop', async (c) => {
      const { id } = await stopRun(repo, await runIn(c));
      return c.json(await index.read(id));
    })
    .post('/runs/:id/tell', async (c) => {
      const { text } = await bodyOf(c, z.object({ text: z.string() }));
      const run = await runIn(c);
      await tellRun(repo, run, text);
      return c.json(run);
    })
    .post('/runs/:id/gates/:key', async (c) => {
      const [{ seen, text, ...sent }, by] = await Promise.all([bodyOf(c, answer), personIn(repo)]);
      const run = await runIn(c);
      const showing = showingOf(repo, run, c.req.param('key'));
      if (!showing) throw new KairosError('This gate was no longer open.');
      if (showing.version !== seen) throw new KairosError('This gate changed while you were reading it.');
      const reply = { ...sent, text: text?.trim() ? checkRequest(text) : undefined, by, via: 'dashboard' };
      return go(c, run.id, (options) => answerAndGoOn(repo, run.id, showing.gate, reply, options));
    });
}
