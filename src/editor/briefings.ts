import { appendFileSync, existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Attachment } from '../engine/host.ts';
import { listDirectory, readText } from '../lib/files.ts';
import { stateDirectory } from '../lib/paths.ts';

/** A call that waits for one of the editor's agents. Hooks and other `kairos mcp` processes find it on disk. */
export interface OpenCall {
  /** The agent that may take it, as the editor names it. */
  agent: string;
  /** Where the run's holder serves the call's tools. */
  url: string;
  /** What the editor is to start the agent with, in place of what its file says. */
  model?: string;
  effort?: string;
  /** The agent that is best continued for it: by its last briefing's id, and by the editor's own id if that is known. */
  continues?: { briefing: string; caller?: string };
  /** What the editor shows beside the agent's name. */
  description?: string;
  images: Attachment[];
}

/** The agent that took a call, as a hook saw it. */
export interface Caller {
  id: string;
  transcript: string;
}

/** The tool that opens a briefing, and the only one of an agent's that takes no token. */
export const BRIEFING = 'briefing';

const briefingsDirectory = () => join(stateDirectory(), 'briefings');

/** The editor gets only this short name, since the full path would cost tokens twice at each step. */
export const briefingName = (id: string): string => `${id}.md`;

export function briefingPaths(id: string) {
  const folder = join(briefingsDirectory(), id);
  return {
    folder,
    briefing: join(folder, briefingName(id)),
    openCall: join(folder, 'call.json'),
    caller: join(folder, 'caller.json'),
    ended: join(folder, 'ended'),
    told: join(folder, 'told'),
  };
}

export const briefingIds = (): string[] => listDirectory(briefingsDirectory());

/** The call that a token, a briefing's name or a prompt with that name belongs to. */
export function briefingIdIn(text: unknown): string | undefined {
  const match = /^([\da-f]{8})-[\da-f]+$|\b([\da-f]{8})\.md\b/.exec(String(text).trim());
  return match?.[1] ?? match?.[2];
}

/** The whole prompt that the orchestrator gives an agent. */
export const promptFor = (id: string): string => `Briefing file: ${briefingName(id)}`;

function readJson<T>(path: string): T | undefined {
  const text = readText(path);
  return text ? JSON.parse(text) : undefined;
}

export const openCallOf = (id: string) => readJson<OpenCall>(briefingPaths(id).openCall);
export const callerOf = (id: string) => readJson<Caller>(briefingPaths(id).caller);
export const recordCaller = (id: string, caller: Caller) =>
  writeFileSync(briefingPaths(id).caller, JSON.stringify(caller));
export const recordEnd = (id: string) => writeFileSync(briefingPaths(id).ended, '');
export const hasEnded = (id: string) => existsSync(briefingPaths(id).ended);

/** Leaves a person's words for the agent that has a briefing. */
export const leaveTold = (id: string, words: string) => appendFileSync(briefingPaths(id).told, `${words}\n`);

export function takeTold(id: string): string | undefined {
  const { told } = briefingPaths(id);
  // Renamed first, so that words that are added meanwhile go to a new file.
  const taken = `${told}-${process.pid}`;
  try {
    renameSync(told, taken);
  } catch {
    return undefined;
  }
  return readText(taken)?.trim();
}

/** Where Claude Code keeps the conversation of the agent that a hook is about. */
export function transcriptOf({ agent_id, transcript_path }: { agent_id?: string; transcript_path: string }): string {
  if (!agent_id) return transcript_path;
  return join(transcript_path.replace(/\.jsonl$/, ''), 'subagents', `agent-${agent_id}.jsonl`);
}
