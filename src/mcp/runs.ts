import { matchName } from '../app/store.ts';
import type { CommandName, CoreRole } from '../editor/names.ts';
import { UsageError } from '../lib/errors.ts';
import { findRepo } from '../workspace/repo.ts';
import { COMMANDS, type Starter, starterFor } from './commands.ts';
import { describeEditor, type EditorOptions } from './editor.ts';
import { type HeldRun, holdRun } from './held-run.ts';
import { ending, nextStep, type Turn } from './relay.ts';

/** The runs that one server holds. Each call gives what the editor's model is to do next. */
export interface Runs {
  start(command: CommandName, text: string, turn: Turn): Promise<string>;
  /** With `ended`, the agents that took a briefing and gave no result have failed. */
  next(asked: { run?: string; ended?: boolean }, turn: Turn): Promise<string>;
  /** For an agent that a person started. */
  begin(asked: { role: CoreRole; request?: string; run?: string }, turn: Turn): Promise<string>;
  close(): Promise<void>;
}

export function openRuns(options: EditorOptions): Runs {
  const editor = describeEditor(options);
  const heldRuns = new Map<string, HeldRun>();

  /** With no name, the run that was taken up last. */
  async function find(name: string | undefined, alone?: string): Promise<HeldRun | undefined> {
    const ids = [...heldRuns].flatMap(([id, held]) => (held.alone === alone ? id : []));
    const id = name?.trim() ? await matchName(name.trim(), ids).catch(() => undefined) : ids.at(-1);
    return id ? heldRuns.get(id) : undefined;
  }

  async function follow(held: HeldRun | undefined, turn: Turn): Promise<string> {
    if (!held)
      throw new UsageError('No such run is open in this session.', 'Take one up with the command `resume` of `start`.');
    const { id } = held.session.record;
    heldRuns.delete(id);
    heldRuns.set(id, held);
    held.events.on('line', turn.progress);
    try {
      return await nextStep(held, turn, editor);
    } finally {
      held.events.off('line', turn.progress);
    }
  }

  async function open(starter: Starter, text: string, turn: Turn, alone?: string): Promise<string> {
    const held = await holdRun(editor, await starter(await findRepo(), text.trim()), alone);
    return 'session' in held ? `The run is ${held.session.record.id}.\n${await follow(held, turn)}` : ending(held);
  }

  return {
    async start(command, text, turn) {
      const held = command === 'resume' ? await find(text) : undefined;
      return held?.over === false ? follow(held, turn) : open(COMMANDS[command], text, turn);
    },
    async next({ run, ended }, turn) {
      const held = await find(run);
      for (const delegation of (ended && held?.delegations) || []) if (delegation.taken) delegation.release();
      return follow(held, turn);
    },
    begin: async ({ role, request = '', run }, turn) =>
      run ? follow(await find(run, role), turn) : open(starterFor(role), request, turn, role),
    async close() {
      for (const held of heldRuns.values()) held.interrupt();
      await Promise.allSettled([...heldRuns.values()].map(({ ended }) => ended));
    },
  };
}
