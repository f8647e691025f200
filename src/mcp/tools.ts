import * as z from 'zod';
import { COMMAND_NAMES, CORE_ROLES } from '../editor/names.ts';
import { UsageError } from '../lib/errors.ts';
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

const SCREENS = ['status', 'usage', 'track', 'diff', 'read', 'view'] as const;
export type Screen = (typeof SCREENS)[number];

async function setup({ ask }: Turn): Promise<string> {
  if (!ask) throw new UsageError('This editor can show no form.', 'The person can run `kairos setup` in a terminal.');
  return (await import('./setup-form.ts')).setupByForm(ask);
}

interface Serving {
  /** Loads the engine, if that has not happened yet. */
  runs: () => Promise<Runs>;
  opened: () => Promise<Runs> | undefined;
  /** Whether the editor has a hook that prints a notice to the person. */
  printsNotices: boolean;
}

/** The tools that start and follow runs. None of them takes a result or a gate's answer. */
export function relayTools({ runs, opened, printsNotices }: Serving): RelayTool[] {
  const optional = z.string().optional();
  return [
    tool(
      'start',
      'Does a Kairos command that a person asks for. `text` is their own words.',
      { command: z.enum(COMMAND_NAMES).optional(), text: optional },
      async ({ command = 'run', text = '' }, turn) => (await runs()).start(command, text, turn),
    ),
    {
      name: 'next',
      description: 'Waits for the Kairos run, and says what to do next.',
      // Hooks pass further fields, which the model need not see.
      input: z.looseObject({ run: optional, ended: z.boolean().optional() }),
      async call(input, turn) {
        if (typeof input.hook !== 'string') return (await runs()).next(input, turn);
        // Hooks also fire in sessions that start no run, and must not load the engine there.
        return JSON.stringify((await (await opened())?.onHook({ ...input, hook: input.hook }, turn)) ?? {});
      },
    },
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
        (await import('./screens.ts')).showScreen(what, name?.trim() || undefined, run, printsNotices),
    ),
    tool('setup', "Lets the person choose each Kairos role's model, in a form.", {}, (_, turn) => setup(turn)),
  ];
}
