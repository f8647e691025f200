import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { askAbout } from '../../app/ask.ts';
import { type Move, moveRun } from '../../app/drive.ts';
import { mergeRuns } from '../../app/merge.ts';
import { budgetOf } from '../../app/options.ts';
import { sendPullRequest } from '../../app/pull.ts';
import { reviseRun } from '../../app/revise.ts';
import { startRun } from '../../app/start.ts';
import { answerRun, sendBack, stopRun, tellRun } from '../../app/steer.ts';
import type { Output } from '../../app/text/output.ts';
import { runOutput } from '../../app/text/run.ts';
import { type Disposition, DISPOSITIONS } from '../../engine/rows.ts';
import type { Store } from '../../engine/store.ts';
import { KairosError } from '../../lib/errors.ts';
import type { Repo } from '../../lib/repo.ts';
import { plain } from '../../lib/style.ts';
import { git } from '../../workspace/git.ts';
import { NEEDS_A_YES } from '../statuses.ts';
import { showingOf } from '../views/gate.ts';
import type { BackgroundRuns } from './background.ts';
import { bodyOf, limitBody } from './body.ts';
import { runIdIn } from './reads.ts';
import type { RunIndex } from './run-index.ts';
import * as z from 'zod';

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

const words = z.object({ text: z.string() });

export type SentAnswer = z.infer<typeof answer>;

export interface Reported {
  text: string;
  failed: boolean;
  url?: string;
}

function reported(c: Context, { json, text = '', exitCode }: Output) {
  return c.json<Reported>({ text: plain(text), failed: Boolean(exitCode), url: (json as { url?: string }).url });
}

export function actionRoutes(repo: Repo, store: Store, index: RunIndex, background: BackgroundRuns): Hono {
  const runIn = (c: Context) => index.read(runIdIn(c, store));

  async function go(c: Context, id: string, move: Move) {
    await background.go(id, move);
    return c.json(await index.read(id));
  }

  const driveOn = (c: Context, id: string) => go(c, id, moveRun(repo, id));

  return new Hono()
    .use(limitBody)
    .post('/runs', async (c) => {
      const { request, budget, unattended } = await bodyOf(c, start);
      const budgetUsd = budgetOf({ budget: budget?.trim() || undefined });
      return driveOn(c, await startRun(repo, { request, budgetUsd, unattended }));
    })
    .post('/runs/:id/resume', async (c) => {
      const { id, limit } = await runIn(c);
      // This process may hold the run while it waits for a provider's limit. Resume then means "try now".
      if (limit) await background.pause(id);
      return driveOn(c, id);
    })
    .post('/runs/:id/revise', async (c) => {
      const id = runIdIn(c, store);
      return go(c, id, await reviseRun(repo, [(await bodyOf(c, words)).text], { run: id }));
    })
    .post('/runs/:id/ask', async (c) => {
      const { text } = await bodyOf(c, words);
      return c.json(await askAbout(repo, runIdIn(c, store), text, { signal: c.req.raw.signal }));
    })
    .post('/runs/:id/back', async (c) => {
      const id = runIdIn(c, store);
      return go(c, id, await sendBack(repo, id, (await bodyOf(c, z.object({ phase: z.string() }))).phase));
    })
    .post('/runs/:id/merge', async (c) => {
      const { into } = await bodyOf(c, z.object({ into: z.string() }));
      if (into !== (await git(repo.root, ['branch', '--show-current'])))
        throw new KairosError(`Your checkout is no longer on ${into}, so nothing was merged.`);
      return reported(c, await mergeRuns(repo, [runIdIn(c, store)]));
    })
    .post('/runs/:id/pull', async (c) => {
      const id = runIdIn(c, store);
      const { update } = await bodyOf(c, z.object({ update: z.boolean().optional() }));
      const follow = async (move: Move) => runOutput(await background.follow(id, move));
      const confirm = (question: string) => Promise.reject(new HTTPException(NEEDS_A_YES, { message: question }));
      return reported(c, await sendPullRequest(repo, id, { update, follow, confirm }));
    })
    .post('/runs/:id/stop', async (c) => {
      const { id } = await stopRun(repo, await runIn(c));
      return c.json(await index.read(id));
    })
    .post('/runs/:id/tell', async (c) => {
      const { text } = await bodyOf(c, words);
      const run = await runIn(c);
      await tellRun(repo, run, text);
      return c.json(run);
    })
    .post('/runs/:id/gates/:key', async (c) => {
      const { seen, ...decision } = await bodyOf(c, answer);
      const run = await runIn(c);
      const showing = showingOf(repo, run, c.req.param('key'));
      if (!showing) throw new KairosError('This gate was no longer open.');
      if (showing.version !== seen) throw new KairosError('This gate changed while you were reading it.');
      return go(c, run.id, await answerRun(repo, run.id, showing.gate, decision, { via: 'dashboard' }));
    });
}
