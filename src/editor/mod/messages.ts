// What the mod and the server say to each other, through the server's tool `relay`.

export const MOD_TOOL = 'relay';

export interface Report {
  /** The command that the mod follows. */
  job: number;
  /** Whether the mod waits for orders. Without this, it only reports. */
  waits: boolean;
  /** Whether a person sits at a terminal, and so sees what the mod prints. */
  isInteractive: boolean;
  /** The agents that the mod has started, with the dollars that each has spent since the last report. */
  agents: { prompt: string; model?: string; usd: number; hasEnded: boolean }[];
  /** What the session has spent besides since then: the orchestrator's requests, and auto mode's checks. */
  rest: { model: string; usd: number };
}

export interface AgentOrder {
  agent: string;
  model?: string;
  prompt: string;
  /** The id of a finished agent that should get the prompt in place of a new one. */
  continues?: string;
}

export interface Orders {
  /** Text to show to the person. */
  print?: string;
  start: AgentOrder[];
  /** The reply for the model. Once there is one, the mod stops following. */
  reply?: string;
  /** Its facts without its orders, for a model that no longer waits. */
  news?: string;
}
