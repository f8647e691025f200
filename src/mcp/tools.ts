import * as z from 'zod';
import { MOD_TOOL, type Report } from '../editor/mod/messages.ts';
import { COMMAND_NAMES, CORE_ROLES } from '../editor/names.ts';
import { UsageError } from '../lib/errors.ts';
import type { Turn } from './relay.ts';
import type { Runs } from './runs.ts';

export interface RelayTool {
  name: string;
  description: string;
  input: z.ZodObject;
  /** Whether the editor is to keep it from the model. */
  isHidden?: boolean;
  call(input: Record<string, unknown>, turn: Turn): Promise<string>;
}

const tool = <Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  call: (input: z.infer<z.ZodObject<Shape>>, turn: Turn) => Promise<string>,
): RelayTool => ({ name, description, input: z.looseObject(shape), call: call as RelayTool['call'] });

const SCREENS = ['status', 'usage', 'track', 'diff', 'read', 'view'] as const;
export type Screen = (typeof SCREENS)[number];

async function setup({ ask }: Turn): Promise<string> {
  if (!ask) throw new UsageError('This editor can show no form.', 'The person can run `kairos setup` in a terminal.');
  return (await import('./setup-form.ts')).setupByForm(ask);
}

/** Claude Code's mod adds `relayed` to the model's calls, and then follows the run in its place. */
const relayedTurn = (input: Record<string, unknown>, turn: Turn): Turn => ({ ...turn, byMod: input.relayed === true });

const modTool = (runs: () => Promise<Runs>): RelayTool => ({
  ...tool(MOD_TOOL, "Only for Kairos's mod.", {}, async (report, turn) =>
    JSON.stringify(await (await runs()).onReport(report as unknown as Report, { ...turn, byMod: true })),
  ),
  isHidden: true,
});

/** The tools that start and follow runs. None of them takes a result or a gate's answer. */
export function relayTools(runs: () => Promise<Runs>, inClaude: boolean): RelayTool[] {
  const optional = z.string().optional();
  return [
    ...(inClaude ? [modTool(runs)] : []),
    tool(
      'start',
      'Does a Kairos command that a person asks for. `text` is their own words.',
      { command: z.enum(COMMAND_NAMES).optional(), text: optional },
      async (input, turn) => (await runs()).start(input.command ?? 'run', input.text ?? '', relayedTurn(input, turn)),
    ),
    tool(
      'next',
      'Waits for the Kairos run, and says what to do next.',
      { run: optional, ended: z.boolean().optional() },
      async (input, turn) => (await runs()).next(input, relayedTurn(input, turn)),
    ),
    tool(
      'begin',
      'Only for a Kairos agent that a person started: begins its own job, or goes on with `run`.',
      { role: z.enum(CORE_ROLES), request: optional, run: optional },
      async (asked, turn) => (await runs()).begin(asked, turn),
    ),
    tool(
      'show',
      'Shows how Kairos runs stand, what they used, a diff, or the artifact `name` as text (read) or a page (view).',
      { what: z.enum(SCREENS), name: optional, run: optional },
      async ({ what, name, run }) =>
        (await import('./screens.ts')).showScreen(what, name?.trim() || undefined, run, inClaude),
    ),
    tool('setup', "Lets the person choose each Kairos role's model, in a form.", {}, (_, turn) => setup(turn)),
  ];
}
