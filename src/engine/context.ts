import type { Host, Route } from './host.ts';
import type { Answer, Gate } from './gate.ts';
import type { Session } from './session.ts';

/** Replaces how agents are routed, admitted and called, as an editor does to use its own agents. */
export interface HostOverrides {
  reroute?: (route: Route) => Route;
  /** Throws if the route can't serve a role with these needs. */
  admit?: (route: Route, needs: { writes: boolean; commands: boolean }) => Promise<void>;
  /** The editor's agent that will serve the route. Only the same agent can continue a conversation. */
  agentFor?: (route: Route) => string | undefined;
  hostFor?: (route: Route) => Promise<Host>;
}

/** What a step's handler works with. */
export interface StepContext {
  readonly session: Session;
  /** The step's scoped name. */
  readonly step: string;
  readonly signal: AbortSignal;
  readonly hosts?: HostOverrides;
  /** Suspends the step until a person answers. The answer is not recorded as a step's result, so a resume may ask again. */
  ask: (gate: Gate) => Promise<Answer>;
  /** Suspends the step while the run is at its cap. */
  awaitBudget(): Promise<void>;
  /** Suspends the step until a provider's limit should have reset. */
  awaitLimit(reason: string, retryAfterMs: number | undefined): Promise<void>;
  /** Suspends the step while another run of its batch waits on a limit of this provider. */
  awaitSharedLimit: (provider: string) => Promise<void>;
  /** Reads the settings again, and asks about any that need confirming. */
  reconfigure(): Promise<void>;
}

export type Handler = (input: never, context: StepContext) => Promise<unknown>;
