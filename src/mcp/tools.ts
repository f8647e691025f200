import * as z from 'zod';
import { COMMAND_NAMES, CORE_ROLES } from '../editor/names.ts';
import { UsageError } from '../lib/errors.ts';
import { findRepo } from '../workspace/repo.ts';
import type { Turn } from './relay.ts';
import type { Runs } from './runs.ts';

export interface RelayTool {
  name: string;
  description: string;
  input: z.ZodObject;
  call(input: Record<string, unknown>, turn: Turn): Promise<string>;
}

const tool = <Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  call: (input: z.infer<z.ZodObject<Shape>>, turn: Turn) => Promise<string>,
): RelayTool => ({ name, description, input: z.object(shape), call: call as RelayTool['call'] });

const namesOf = <Name extends string>(table: Record<Name, unknown>) => z.enum(Object.keys(table) as Name[]);

const SCREENS = {
  status: async (name?: string) => (await import('../app/status.ts')).status(await findRepo(), name),
  usage: async (name?: string) => (await import('../app/usage.ts')).usage(await findRepo(), name),
  track: async (name?: string) => (await import('../app/track-status.ts')).status(await findRepo(), name),
  view: async (name?: string, run?: string) => (await import('../app/view.ts')).viewArtifact(name, { run, open: true }),
};

async function setup({ ask }: Turn): Promise<string> {
  if (!ask) throw new UsageError('This editor can show no form.', 'The person can run `kairos setup` in a terminal.');
  return (await import('./setup-form.ts')).setupByForm(ask);
}

/** The tools that start and follow runs. None of them takes a result or a gate's answer. */
export function relayTools(runs: () => Promise<Runs>): RelayTool[] {
  const optional = z.string().optional();
  return [
    tool(
      'start',
      "Starts a Kairos run, when a person asks for one. `text` is their own words, or for `resume` a run's name.",
      { command: z.enum(COMMAND_NAMES).optional(), text: optional },
      async ({ command = 'run', text = '' }, turn) => (await runs()).start(command, text, turn),
    ),
    tool(
      'next',
      'Waits for the Kairos run, and says what to do next.',
      { run: optional, ended: z.boolean().optional() },
      async (asked, turn) => (await runs()).next(asked, turn),
    ),
    tool(
      'begin',
      'Only for a Kairos agent that a person started: begins its own job, or goes on with `run`.',
      { role: z.enum(CORE_ROLES), request: optional, run: optional },
      async (asked, turn) => (await runs()).begin(asked, turn),
    ),
    tool(
      'show',
      'Shows how Kairos runs stand or what they used, or opens the artifact `name` of `run` as a page.',
      { what: namesOf(SCREENS), name: optional, run: optional },
      async ({ what, name, run }) =>
        (await SCREENS[what](name?.trim() || (what === 'view' ? undefined : run), run)).text ?? '',
    ),
    tool('setup', "Lets the person choose each Kairos role's model, in a form.", {}, (_, turn) => setup(turn)),
  ];
}
