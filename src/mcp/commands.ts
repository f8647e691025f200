import { startBrain } from '../app/brain.ts';
import { type Move, moveRun } from '../app/drive.ts';
import { reviseRun } from '../app/revise.ts';
import { type ProjectJob, startProjectJob, startRun } from '../app/start.ts';
import { findRunTo } from '../app/steer.ts';
import { continueTrack, designSpec, startTrack } from '../app/track.ts';
import type { CommandName, CoreRole } from '../editor/names.ts';
import { PIPELINE_HEADING } from '../flows/feature/rules/pipeline-section.ts';
import type { Phase } from '../flows/track/track.ts';
import type { Repo } from '../lib/repo.ts';

/** Starts what a command stands for, from the text that the person typed after it. */
export type Starter = (repo: Repo, text: string) => Promise<Move>;

const run =
  (flow?: 'impact' | 'triage'): Starter =>
  async (repo, request) =>
    moveRun(repo, await startRun(repo, { request, flow }));

const projectJob =
  (job: ProjectJob): Starter =>
  async (repo, text) =>
    moveRun(repo, await startProjectJob(repo, job, {}, /\b[\w-]+_[\w-]+/.exec(text)?.[0]));

/** The text is a track's name, then what the person wants done differently. */
const trackPhase =
  (only?: Phase): Starter =>
  (repo, text) => {
    const [, name, advice] = /^(\S+)\s*(.*)/s.exec(text) ?? [];
    return continueTrack(repo, name, { only, advice });
  };

export const COMMANDS: Record<CommandName, Starter> = {
  run: run(),
  resume: async (repo, name) => moveRun(repo, (await findRunTo('resume', repo, name || undefined)).id),
  revise: (repo, text) => reviseRun(repo, text.split(' '), {}),
  brain: async (repo, request) => moveRun(repo, await startBrain(repo, { request }, {})),
  'track:start': async (repo, request) => moveRun(repo, await startTrack(repo, { request })),
  'track:spec-design': (repo, request) => designSpec(repo, { request }),
  'track:diagnose': (repo, finding) => continueTrack(repo, undefined, { finding }),
  'track:continue': trackPhase(),
  'track:type-design': trackPhase('types'),
  'track:impl-plan': trackPhase('plan'),
  'track:implement': trackPhase('implementation'),
  'track:review': trackPhase('review'),
  'track:dry': trackPhase('dry'),
};

const OWN_FLOWS: Partial<Record<CoreRole, Starter>> = {
  'context-extractor': projectJob('context'),
  'impact-assessment': run('impact'),
  'bug-triage': run('triage'),
  retrospective: projectJob('retro'),
  'improvement-advisor': projectJob('improve'),
  'dependency-audit': projectJob('audit'),
};

/** A role with no flow of its own gets a pipeline in which it is the only agent. */
export const starterFor = (role: CoreRole): Starter =>
  OWN_FLOWS[role] ?? ((repo, text) => run()(repo, text && `${text}\n\n## ${PIPELINE_HEADING}\n\n- [x] ${role}`));
