import type { RequestOptions } from 'node:http';
import type { AgentOutcome, Route, Usage } from '../../engine/host.ts';

export interface Launch {
  route: Route;
  /** The program's working folder, which starts empty and is deleted after the call. */
  scratch: string;
  instructions: string;
  /** A folder that the program may write, and that lasts as long as the conversation. */
  kept?: string;
  /** Where our tools are served. */
  tools: URL;
  toolNames: string[];
}

/** What a profile may tell the host, from a channel other than ACP. */
export interface Observer {
  said(text: string): void;
  used(usage: Omit<Usage, 'model'>): void;
  /** The reply that ended the work has been counted. */
  ended(): void;
  /** The program has met a limit, and would wait and retry without telling us. */
  retrying(limit: Extract<AgentOutcome, { status: 'limited' }>): void;
  /** The provider's HTTP status, for the error that ACP is about to give as mere text. */
  refused(status: number): void;
}

export interface Started {
  args?: string[];
  env?: Record<string, string>;
  /** A server or a log of the program's own, to follow once it has a session. */
  follow?: { port?: number; start(address: RequestOptions, observer: Observer, over: AbortSignal): Promise<void> };
}

/** How one ACP program differs from the others. */
export interface AcpProfile {
  /** Its provider's addresses, its own folders and its variables, as `policyOf` reads them. */
  needs(route: Route): string[];
  readable?(): string[];
  login: string;
  start?(launch: Launch): Started | Promise<Started>;
  /** How its program deletes a session that it keeps in a store of its own. */
  deletion?(sessionId: string): { args: string[]; env: Record<string, string> };
  /** What `start` has already configured, so that it is not set again over ACP. */
  configures?: ('instructions' | 'tools' | 'model' | 'effort')[];
  /** Whether it is known to make no connection before its first input. */
  waitsForInput?: boolean;
  /** When usage is known: by default only at the end of a turn. */
  usage?: 'before-tools' | 'followed';
}

/** A test suite can take hours; the engine has its own limit on commands. */
export const TOOL_TIMEOUT_MS = 24 * 3600_000;
