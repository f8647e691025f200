import type { Handler } from '../engine/context.ts';
import { runAgent } from './agent/agent.ts';
import { artifactSteps } from './artifacts.ts';
import { backgroundSteps } from './background.ts';
import { codeSteps } from './code.ts';
import { proofSteps } from './proof.ts';
import { setupSteps } from './setup.ts';
import { standaloneSteps } from '../flows/standalone/steps/index.ts';
import { teamsSteps } from './teams.ts';
import { trackSteps } from '../flows/track/steps/index.ts';
import { trackersSteps } from './trackers.ts';

/** Every kind of step. A handler may run twice, when a crash comes between its work and its record. */
export const HANDLERS = {
  agent: runAgent,
  ...artifactSteps,
  ...backgroundSteps,
  ...codeSteps,
  ...proofSteps,
  ...setupSteps,
  ...standaloneSteps,
  ...teamsSteps,
  ...trackSteps,
  ...trackersSteps,
} satisfies Record<string, Handler>;

export type StepKind = keyof typeof HANDLERS;
export type StepInput<Kind extends StepKind> = Parameters<(typeof HANDLERS)[Kind]>[0];
export type StepResult<Kind extends StepKind> = Awaited<ReturnType<(typeof HANDLERS)[Kind]>>;
