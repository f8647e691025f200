import type { Move } from '../cli/attend.ts';
import { runOutput } from '../app/text/run.ts';
import type { CoreRole } from '../editor/names.ts';
import { matchName } from '../app/store.ts';
import { UsageError } from '../lib/errors.ts';
import { COMMANDS, type CommandName, type Starter, starterFor } from './commands.ts';
import { ending, nextStep, type Turn } from './relay.ts';
import { type SeatOptions, seatIn } from './editor.ts';
import { type Watch, watchRun } from './held-run.ts';

/** The runs that one server holds. Each call gives what the editor's model is to do next. */
export interface Runs {
  start(command: CommandName, text: string, turn: Turn): Promise<string>;
  /** With `ended`, the agents that took a briefing and gave no result have failed. */
  next(asked: { run?: string; ended?: boolean }, turn: Turn): Promise<string>;
  /** For an agent that a person started. */
  begin(asked: { role: CoreRole; request?: string; run?: string }, turn: Turn): Promise<string>;
  close(): Promise<void>;
}

export function openRuns(options: SeatOptions): Runs {
  const seat = seatIn(options);
  const watches = new Map<string, Watch>();

  /** With no name, the run that was taken up last. */
  async function find(name: string | undefined, alone?: string): Promise<Watch | undefined> {
    const ids = [...watches].flatMap(([id, watch]) => (watch.alone === alone ? id : []));
    const id = name?.trim() ? await matchName(name.trim(), ids).catch(() => undefined) : ids.at(-1);
    return id ? watches.get(id) : undefined;
  }

  async function follow(watch: Watch | undefined, turn: Turn): Promise<string> {
    if (!watch)
      throw new UsageError('No such run is open in this session.', 'Take one up with the command `resume` of `start`.');
    const { id } = watch.session.record;
    watches.delete(id);
    watches.set(id, watch);
    watch.events.on('line', turn.progress);
    try {
      return await nextStep(watch, turn, seat);
    } finally {
      watch.events.off('line', turn.progress);
    }
  }

  async function open(starter: Starter, text: string, turn: Turn, alone?: string): Promise<string> {
    let reply: string | undefined;
    async function attendant(move: Move) {
      const watch = await watchRun(seat, move, alone);
      const isHeld = 'session' in watch;
      reply = isHeld ? `The run is ${watch.session.record.id}.\n${await follow(watch, turn)}` : ending(watch);
      return runOutput(isHeld ? watch.session.summary() : watch);
    }
    const output = await starter({ attendant }, text.trim());
    return reply ?? output.text ?? '';
  }

  return {
    async start(command, text, turn) {
      const held = command === 'resume' ? await find(text) : undefined;
      return held?.over === false ? follow(held, turn) : open(COMMANDS[command], text, turn);
    },
    async next({ run, ended }, turn) {
      const watch = await find(run);
      for (const delegation of (ended && watch?.delegations) || []) if (delegation.taken) delegation.release();
      return follow(watch, turn);
    },
    begin: async ({ role, request = '', run }, turn) =>
      run ? follow(await find(run, role), turn) : open(starterFor(role), request, turn, role),
    async close() {
      for (const watch of watches.values()) watch.interrupt();
      await Promise.allSettled([...watches.values()].map(({ ended }) => ended));
    },
  };
}
