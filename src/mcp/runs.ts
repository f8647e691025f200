import { matchName } from '../app/store.ts';
import { RELAY } from '../artifacts/usage.ts';
import { describeEditor, EDITORS_OWN, type EditorOptions } from '../editor/host-editor.ts';
import type { Orders, Report } from '../editor/mod/messages.ts';
import type { CommandName, CoreRole } from '../editor/names.ts';
import { UsageError } from '../lib/errors.ts';
import { findRepo } from '../workspace/repo.ts';
import { type Command, commandOfRole, COMMANDS } from './commands.ts';
import { type HeldRun, holdRun } from './held-run.ts';
import { modJobs } from './mod-jobs.ts';
import { describeEnd, nextStep, type Step, type Turn } from './relay.ts';

/** The commands that one server carries out. Each call returns what the editor's model is to do next. */
export interface Runs {
  start(command: CommandName, text: string, turn: Turn): Promise<string>;
  /** With `ended`, the agents that took a briefing and gave no result have failed. */
  next(asked: { run?: string; ended?: boolean }, turn: Turn): Promise<string>;
  /** For an agent that a person started. */
  begin(asked: { role: CoreRole; request?: string; run?: string }, turn: Turn): Promise<string>;
  /** For Claude Code's mod. */
  onReport(report: Report, turn: Turn): Promise<Orders>;
  close(): Promise<void>;
}

export function openRuns(options: EditorOptions): Runs {
  const editor = describeEditor(options);
  /** In the order in which they were last asked about. */
  const all = new Set<HeldRun>();
  const relayedByModel = new WeakSet<HeldRun>();
  const announced = new WeakSet<HeldRun>();

  /** With no name, the last command that is still going on, or else the last one. */
  async function find(name: string | undefined, alone?: string): Promise<HeldRun | undefined> {
    let fitting = [...all].filter((held) => held.alone === alone);
    if (name?.trim()) {
      const ids = new Set(fitting.flatMap(({ session }) => session?.record.id ?? []));
      const id = await matchName(name.trim(), [...ids]).catch(() => '');
      fitting = fitting.filter(({ session }) => session?.record.id === id);
    }
    return fitting.findLast(({ over }) => !over) ?? fitting.at(-1);
  }

  async function stepOf(held: HeldRun, turn: Turn): Promise<Step> {
    try {
      const step = await nextStep(held, turn, editor);
      // After `tell` or `ask`, the run that they were about still needs the relay.
      const other = held.over && !held.session && !turn.goesOnAlone ? await find(undefined, held.alone) : undefined;
      return other?.over === false ? { ...step, order: 'Then call `next`.' } : step;
    } finally {
      if (held.over && !held.session) all.delete(held);
    }
  }

  function forModel(held: HeldRun, { news, order }: Step, isShown = false): string {
    const isNew = held.session && !announced.has(held) && announced.add(held);
    const told =
      news && `${news}\n${isShown ? "The person has been shown this, so don't repeat it." : 'Tell the person this.'} `;
    return `${isNew ? `The run is ${held.session?.record.id}.\n` : ''}${told ?? ''}${order}`;
  }

  const mod = modJobs(stepOf, forModel);

  /** Nothing tells what a model spends on relaying. It is recorded as unknown, so that the run never looks free. */
  function countAsUnreported(held: HeldRun): void {
    if (relayedByModel.has(held)) return;
    relayedByModel.add(held);
    const record = () => {
      if (!held.session || held.over) return;
      held.events.off('change', record);
      const nothing = { input: 0, output: 0, cacheWrite: 0, cacheRead: 0 };
      queueMicrotask(() =>
        held.session?.append({ type: 'usage', step: RELAY, role: RELAY, model: EDITORS_OWN, ...nothing }),
      );
    };
    held.events.on('change', record);
  }

  async function follow(held: HeldRun | undefined, turn: Turn): Promise<string> {
    if (!held)
      throw new UsageError('No such run is open in this session.', 'Take one up with the command `resume` of `start`.');
    all.delete(held);
    all.add(held);
    if (turn.byMod) return mod.handOver(held);
    if (!held.alone) countAsUnreported(held);
    held.events.on('line', turn.progress);
    try {
      return forModel(held, await stepOf(held, turn));
    } finally {
      held.events.off('line', turn.progress);
    }
  }

  async function open(command: Command, text: string, turn: Turn, alone?: string): Promise<string> {
    const repo = await findRepo();
    const held = holdRun({ editor, repo, hasForms: turn.ask !== undefined, alone }, async (context) => {
      const move = await command(text, { ...context, repo });
      return typeof move === 'string' ? move : describeEnd(await move(context.driving));
    });
    return follow(held, turn);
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
      run ? follow(await find(run, role), turn) : open(commandOfRole(role), request, turn, role),
    onReport: mod.onReport,
    async close() {
      for (const held of all) held.interrupt();
      await Promise.allSettled([...all].map(({ ended }) => ended));
    },
  };
}
