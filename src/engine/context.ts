import type { Host, Route } from './host.ts';
import type { Answer, Gate } from './gate.ts';
import type { Session } from './session.ts';

/** What a step's handler works with. */
export interface StepContext {
  readonly session: Session;
  /** The step's scoped name. */
  readonly step: string;
  readonly signal: AbortSignal;
  /** The route that will really serve: inside an editor, that may be the editor's own model. */
  reroute(route: Route): Route;
  hostFor(route: Route): Promise<Host>;
  /** Throws if the route can't serve a role with these needs. */
  admit(route: Route, needs: { writes: boolean; commands: boolean }): Promise<void>;
  /** Suspends the step until a person answers. The answer is no result of the flow's, so a resume may ask again. */
  ask: (gate: Gate) => Promise<Answer>;
  /** Suspends the step while the run is at its cap. */
  awaitBudget(): Promise<void>;
  /** Suspends the step until a provider's limit should have reset. */
  awaitLimit(reason: string, retryAfterMs: number | undefined): Promise<void>;
  /** Reads the settings again, asking about whatever needs a yes. */
  reconfigure(): Promise<void>;
}

export type Handler = (input: never, context: StepContext) => Promise<unknown>;
