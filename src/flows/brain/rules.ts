import { isDependencyFile, isProductionPath } from '../../lib/file-kinds.ts';
import { type PlannedTask, taskProblems, wavesOf } from '../shared/tasks.ts';
import type { Chore, Part } from './results.ts';

/** A job as it was typed, with the command after `DONE:` taken out of it. */
export function splitJob(text: string): { job: string; done?: string } {
  const mark = [...text.matchAll(/(?<=^|\s)\**DONE:\**|(?<=^|\n)[Dd]one:/g)].at(-1);
  if (!mark) return { job: text.trim() };
  const after = text.slice(mark.index + mark[0].length).trimStart();
  const [whole = '', fenced, quoted, line] =
    /^(?:```[^\n]*\n([\s\S]*?)```|`([^`\n]+)`.*|((?:.*\\\n)*.*))/.exec(after) ?? [];
  const done = (fenced ?? quoted ?? line?.replace(/\s+exits (with )?(0|zero)\.?\s*$/i, '') ?? '').trim();
  return { job: `${text.slice(0, mark.index)}${after.slice(whole.length)}`.trim(), done: done || undefined };
}

const RANKS = ['haiku', 'sonnet', 'opus', 'fable'];

/** Why this model may not advise that one, if it may not. */
export function advisorProblem(advisor: string, brain: string): string | undefined {
  if (advisor === brain) return undefined;
  const [ofAdvisor = -1, ofBrain = -1] = [advisor, brain].map((model) =>
    RANKS.findIndex((name) => model.includes(name)),
  );
  if (ofAdvisor < 0 || ofBrain < 0) return `Kairos can't tell whether ${advisor} ranks at or above ${brain}.`;
  return ofAdvisor < ofBrain ? `${advisor} ranks below the brain's model, ${brain}.` : undefined;
}

export const choreTask = ({ id, output, needs }: Chore): PlannedTask => ({ id, paths: output ? [output] : [], needs });

export function teamProblems({ parts, chores }: { parts: Part[]; chores: Chore[] }): string[] {
  return [
    ...taskProblems([...parts, ...chores.map(choreTask)]),
    ...chores.flatMap(({ id, items, files }) =>
      items.length > 0 || files ? [] : `${id} has neither items nor files.`,
    ),
  ];
}

/** Whether each part needs the one before it. The brain then builds them itself, which costs less than briefing builders. */
export const isOneChain = (parts: Part[]): boolean => wavesOf(parts).every(({ length }) => length === 1);

/** A failure without what differs from run to run: times, ids and temporary paths. */
export function errorSignature(output: string): string {
  const lines = output
    .replace(/\/tmp\/\S+|\b(0x)?[0-9a-f]{7,}\b|\d+([.:]\d+)+|\d+\s?(ms|s)\b|(?<=pid\W{1,2})\d+|(?<=:)\d{4,5}\b/gi, '#')
    .split('\n');
  return lines.sort().join('\n');
}

const IDLE_ROUNDS = 2;
const ROUNDS_WITH_ONE_ERROR = 4;

export interface Progress {
  /** Rounds in a row that ended on a tree that had been seen before. */
  idle: number;
  /** Rounds in a row that ended in the same failure. */
  sameError: number;
}

export function stallOf({ idle, sameError }: Progress): string | undefined {
  if (idle >= IDLE_ROUNDS) return `The last ${idle} rounds brought no change.`;
  return sameError >= ROUNDS_WITH_ONE_ERROR ? `The last ${sameError} rounds ended in the same failure.` : undefined;
}

const SOURCE =
  /\.([cm]?[jt]sx?|py|rb|go|rs|java|kts?|scala|cs|c|h|cc|[ch]pp|swift|php|exs?|pl|lua|dart|sh|vue|svelte|html|s?css)$/i;

/** What a job may not delete unasked: anything that is not plainly a program, its tests, its docs or its manifest. */
export const isData = (path: string): boolean =>
  isProductionPath(path) && !SOURCE.test(path) && !isDependencyFile(path);

export const usesDocker = (command: string): boolean =>
  /(^|[;&|(]|\bsudo)\s*(docker|docker-compose|podman)\s/m.test(command);
