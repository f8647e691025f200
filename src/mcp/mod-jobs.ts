import { charge } from '../app/charge.ts';
import { RELAY } from '../artifacts/usage.ts';
import { briefingIdIn, promptFor } from '../editor/briefings.ts';
import type { Orders, Report } from '../editor/mod/messages.ts';
import { takeNotice } from '../editor/notices.ts';
import type { Usage } from '../engine/host.ts';
import { KairosError } from '../lib/errors.ts';
import type { HeldRun } from './held-run.ts';
import type { Step, Turn } from './relay.ts';

interface Job {
  held: HeldRun;
  /** Lines of progress that the mod has not printed yet. */
  lines: string[];
  /** The relay's spend that is not in the run's journal yet. */
  uncharged: Usage[];
}

const AS_RELAY = { step: RELAY, role: RELAY };
const dollars = (model: string, costUsd?: number): Usage => ({
  model,
  input: 0,
  output: 0,
  cacheWrite: 0,
  cacheRead: 0,
  costUsd,
});

async function chargeRelay({ held: { session, over }, uncharged }: Job): Promise<void> {
  if (!session || uncharged.length === 0) return;
  if (over || session.record.state !== 'running')
    await charge(session.repo, session.record.id, AS_RELAY, uncharged.splice(0));
  else for (const usage of uncharged.splice(0)) session.append({ type: 'usage', ...AS_RELAY, ...usage });
}

/** The server's side of Claude Code's mod (editor/mod/), which follows a command in the model's place. */
export function modJobs(
  stepOf: (held: HeldRun, turn: Turn) => Promise<Step>,
  forModel: (held: HeldRun, step: Step, isShown: boolean) => string,
) {
  const jobs: Job[] = [];
  /** Until Claude Code has shown that it knows prices, tokens are counted, so that no run seems to be free. */
  let knowsPrices = false;
  const charged = new WeakSet<object>();

  function noteAgents(job: Job, { agents, rest, waits }: Report): void {
    const { delegations, events } = job.held;
    const reported = new Map(agents.map((agent) => [briefingIdIn(agent.prompt), agent]));
    knowsPrices ||= [rest, ...agents].some(({ usd }) => usd > 0);
    for (const delegation of delegations) {
      const agent = reported.get(delegation.id);
      reported.delete(delegation.id);
      // When the mod asks for orders it has carried out the last, so an agent that it doesn't name was refused.
      if (agent || waits) delegation.isWatched = agent?.hasEnded === false;
      if (!agent) continue;
      delegation.isPriced = knowsPrices;
      const model = agent.model ?? rest.model;
      if (agent.usd > 0) delegation.onUsage(dollars(model, agent.usd));
      if (agent.usd > 0) charged.add(delegation);
      // Claude Code may know other models' prices and not this one's. The call then counts as one with no figures.
      if (agent.hasEnded && delegation.taken && knowsPrices && !charged.has(delegation))
        delegation.onUsage(dollars(model));
      if (agent.hasEnded && delegation.taken) delegation.release();
    }
    // An agent may spend a little after its call has ended.
    for (const { model = rest.model, usd } of [rest, ...reported.values()])
      if (usd > 0) job.uncharged.push(dollars(model, usd));
    if (agents.some(({ hasEnded }) => hasEnded)) events.emit('change');
  }

  return {
    /** The reply to a tool call that the mod takes over. */
    handOver(held: HeldRun): string {
      if (!jobs.some((job) => job.held === held)) {
        const job: Job = { held, lines: [], uncharged: [] };
        held.events.on('line', (line) => job.lines.push(line));
        // The request that started the run is reported before the run has a journal.
        held.events.once('change', () => queueMicrotask(() => void chargeRelay(job)));
        jobs.push(job);
      }
      return `Job ${jobs.findIndex((job) => job.held === held)} has begun. Call \`next\`.`;
    },

    onReport: async (report: Report, turn: Turn): Promise<Orders> => {
      const job = jobs[report.job];
      if (!job) throw new KairosError('The Kairos server was restarted.', 'Take the run up with the command `resume`.');
      noteAgents(job, report);
      await chargeRelay(job);
      if (!report.waits) return { start: [] };

      const step = await stepOf(job.held, { ...turn, goesOnAlone: report.isInteractive });
      const print = [...job.lines.splice(0), takeNotice(step.order), report.isInteractive && step.news]
        .filter(Boolean)
        .join('\n');
      const start = (step.agents ?? []).map(({ id, agent, model, continues }) => ({
        agent,
        model,
        prompt: promptFor(id),
        continues: continues?.caller,
      }));
      return {
        print,
        start,
        news: step.news,
        reply: step.goesOn ? undefined : forModel(job.held, step, report.isInteractive),
      };
    },
  };
}
