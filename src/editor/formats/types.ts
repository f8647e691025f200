import type { Extras } from '../../hosts/extras.ts';
import type { Repo } from '../../lib/repo.ts';

/** Where files are installed: in a repo, or without one for all of a person's projects. */
export type Place = Repo | undefined;

/** An agent, before it is put in an editor's format. */
export interface EditorAgent {
  role: string;
  name: string;
  description: string;
  prompt: string;
  /** For the orchestrator in Claude Code: the agents that it starts, by role. */
  starts?: string[];
  /** The Kairos tools that it may call. */
  tools: string[];
  extras: Extras;
  /** Only where the role is routed to this editor's provider. */
  model?: string;
  effort?: string;
}

export interface EditorCommand {
  /** As it is typed in Claude Code, such as `kairos:view`. */
  name: string;
  description: string;
  argumentHint?: string;
  tools: string[];
  /** Whether it starts agents. */
  relays: boolean;
  /** `typed` stands for what the person put after the command. */
  prompt(typed: string): string;
}

/** Texts by their paths within an editor's folder. */
export type Files = Record<string, string>;

/** Kairos's entry in a settings file that also holds other entries. */
export interface Entry {
  path: string;
  /** Whether adding it would overwrite something that the file holds. */
  replaces(text: string): boolean;
  add(text: string): string;
  /** Returns empty text if the file holds nothing else. */
  remove(text: string): string;
}

/** How an editor starts Kairos's programs. */
export interface Launch {
  server: [string, ...string[]];
  hook: string[];
}

export interface Editor {
  label: string;
  /** Whether roles share the agents `reader` and `writer`. */
  sharesAgents?: boolean;
  /** The provider whose models its agents can be given. */
  provider?: string;
  /** Seconds for which a tool call may stay open. */
  patience: number;
  howToStart: string;
  folder(place: Place): string;
  /** Throws where the editor's settings would give an agent program a key without its address. */
  requireVariables?: (repo: Repo) => void;
  agentPath(role: string): string;
  agentText(agent: EditorAgent): string;
  commandFiles(command: EditorCommand): Files;
  entries(place: Place, launch: Launch): Entry[];
}
