import { runOutput } from '../cli/run-text.ts';
import { matchName } from '../engine/store.ts';
import { UsageError } from '../errors.ts';
import type { Starter } from './commands.ts';
import { ending, nextStep, type Turn } from './relay.ts';
import type { Seat } from './seat.ts';
import { type Watch, watchRun } from './watch.ts';

export interface Runs {
  start(starter: Starter, text: string, turn: Turn, alone?: string): Promise<string>;
  /** The run by this name that the server holds; with none given, the one that it took up last. */
  find(name: string | undefined, alone?: string): Promise<Watch | undefined>;
  next(watch: Watch, turn: Turn): Promise<string>;
  close(): Promise<void>;
}

/** The runs that one server holds. */
export function openRuns(seat: Seat): Runs {
  const watches = new Map<string, Watch>();

  async function next(watch: Watch, turn: Turn): Promise<string> {
    watch.events.on('line', turn.progress);
    try {
      return await nextStep(watch, turn, seat);
    } finally {
      watch.events.off('line', turn.progress);
    }
  }

  return {
    next,
    async start(starter, text, turn, alone) {
      let reply: string | undefined;
      const output = await starter(
        {
          async attendant(move) {
            const watch = await watchRun(seat, move, alone);
            if (!('session' in watch)) {
              reply = ending(watch);
              return runOutput(watch);
            }
            const { id } = watch.session.record;
            watches.delete(id);
            watches.set(id, watch);
            reply = `The run is ${id}.\n${await next(watch, turn)}`;
            return runOutput(watch.session.summary());
          },
        },
        text.trim(),
      );
      return reply ?? output.text ?? '';
    },
    async find(name, alone) {
      const ids = [...watches].flatMap(([id, watch]) => (watch.alone === alone ? id : []));
      const id = name ? await matchName(name, ids).catch(() => undefined) : ids.at(-1);
      return id ? watches.get(id) : undefined;
    },
    async close() {
      for (const watch of watches.values()) watch.interrupt();
      await Promise.allSettled([...watches.values()].map(({ ended }) => ended));
    },
  };
}

export function requireRun(watch: Watch | undefined): Watch {
  if (watch) return watch;
  throw new UsageError('No such run is open in this session.', 'Take one up with the command `resume` of `start`.');
}
