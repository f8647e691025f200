import type { AttendOptions } from '../cli/attend.ts';
import type { Output } from '../app/text/output.ts';
import type { CoreRole } from '../editor/names.ts';
import type { Phase } from '../flows/track/track.ts';
import { PIPELINE_HEADING } from '../flows/feature/rules/pipeline-section.ts';

/** The terminal's own action, given what the person typed. */
export type Starter = (options: AttendOptions, text: string) => Promise<Output>;

const BRAIN_ROUNDS = '30';

const agents = () => import('../cli/actions/agents.ts');
const run: Starter = async (options, text) => (await import('../cli/actions/run.ts')).run(options, [text]);

const track = () => import('../cli/actions/track.ts');

/** A track's name, then what the person wants done differently. */
const trackPhase =
  (phase?: Phase): Starter =>
  async (options, text) => {
    const [, name, changes] = /^(\S+)\s*(.*)/s.exec(text) ?? [];
    return (await track()).phase(phase)({ ...options, changes }, name);
  };

export const COMMANDS = {
  run,
  resume: async (options, text) => (await import('../cli/actions/steer.ts')).resume(options, text || undefined),
  revise: async (options, text) => (await import('../cli/actions/revise.ts')).revise(options, text.split(' ')),
  brain: async (options, text) =>
    (await import('../app/brain.ts')).brain({ ...options, maxRounds: BRAIN_ROUNDS }, [text]),
  'track:start': async (options, text) => (await track()).start(options, [text]),
  'track:spec-design': async (options, text) => (await track()).specDesign(options, [text]),
  'track:diagnose': async (options, text) => (await track()).diagnose(options, [text]),
  'track:continue': trackPhase(),
  'track:type-design': trackPhase('types'),
  'track:impl-plan': trackPhase('plan'),
  'track:implement': trackPhase('implementation'),
  'track:review': trackPhase('review'),
  'track:dry': trackPhase('dry'),
} satisfies Record<string, Starter>;

export type CommandName = keyof typeof COMMANDS;

const OWN_FLOWS: Partial<Record<CoreRole, Starter>> = {
  'context-extractor': async (options) => (await agents()).context(options),
  'impact-assessment': async (options, text) => (await agents()).impact(options, [text]),
  'bug-triage': async (options, text) => (await agents()).triage(options, [text]),
  retrospective: async (options, text) => (await agents()).retro(options, /\b[\w-]+_[\w-]+/.exec(text)?.[0]),
  'improvement-advisor': async (options) => (await agents()).improve(options),
  'dependency-audit': async (options) => (await agents()).audit(options),
};

/** A role with no flow of its own gets a pipeline in which it is the only agent. */
export const starterFor = (role: CoreRole): Starter =>
  OWN_FLOWS[role] ?? ((options, text) => run(options, text && `${text}\n\n## ${PIPELINE_HEADING}\n\n- [x] ${role}`));
