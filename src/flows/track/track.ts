import type { Section } from '../../contracts/brief.ts';
import type { Criterion } from '../../engine/evidence.ts';
import type { Run, StepResult } from '../../engine/flow.ts';
import { isProductionPath } from '../../lib/file-kinds.ts';
import { matcher } from '../../lib/writable-paths.ts';
import type { Revision } from '../shared/revision.ts';
import { commitFiles, setCriteria, type Work } from '../shared/work.ts';
import type { Signal } from './rules/chain.ts';
import { type Assignment, type Documents, tasksOf, withJoinedPlan } from './rules/documents.ts';
import { FILES, isRecord, OLD_PLAN_FILES, toJson, trackPath } from './rules/layout.ts';
import type { SingleTask } from './rules/plan.ts';
import type { Reading } from './steps/read.ts';

export const PHASES = ['adr', 'spec', 'types', 'plan', 'implementation', 'dry', 'review'] as const;
export type DesignPart = 'spec' | 'types' | 'plan';
export type Phase = (typeof PHASES)[number];

/** What a finished run hands to the next phase on the same branch. */
export interface Carried {
  work: Work;
  /** The criteria that had tests before the branch began. Those tests need not fail without the change. */
  kept: string[];
  /** The commit up to which the code has been reviewed. */
  reviewed?: string;
  /** The researcher's answers so far. */
  research: string[];
}

export interface TrackInput {
  id: string;
  base: string;
  /** For a new track. `adrText` is the person's own record, and `approvedText` what was last approved at that path. */
  opening?: { title: string; request: string; adr: string; adrText?: string; approvedText?: string };
  carried?: Carried;
  /** The one phase to run. Those before it are only checked. */
  only?: Phase;
  /** What the person wants of that phase. */
  advice?: string;
  /** For the diagnoser to route. */
  finding?: string;
  /** For a finished run that `kairos revise` reopens. */
  revision?: Revision;
  dry: boolean;
  /** Whether to leave out the calls and gates that `track-thorough` asks for. Runs of 0.1.0 had them all. */
  lean?: boolean;
  /** Where the code to review starts, if not at the base. */
  since?: string;
}

export interface Track extends Carried, Reading {
  input: TrackInput;
  settings: StepResult<'track-setup'>;
  /** The commit that the documents and signals are from. */
  readAt?: string;
  /** The project's checks on the base, where they were started beside the design. */
  baseline?: Promise<StepResult<'baseline'>>;
  hasBaseline?: boolean;
  /** Findings that were neither fixed nor accepted, for the run's last lines. */
  left: string[];
  /** By part of the design that awaits a person's approval, its lines as that person last saw them. */
  unapproved: Map<DesignPart, string[]>;
  /** What a person asked of several parts at once, which each of their authors must hear. */
  wishes: Section[];
  /** From the type designer, where the whole is one task. */
  singleTask?: SingleTask;
}

/** A phase that is to be done again, and its author's brief. */
export interface Redo {
  phase: Phase;
  brief: Section[];
}

export const openTasks = ({ documents, bases }: Reading): Assignment[] =>
  tasksOf(documents).filter(({ id, status, built_from }) => status !== 'done' || built_from !== bases[id]);

/** The criteria whose tasks are all done: those that the proof must show. */
export function builtCriteria(track: Track): Criterion[] {
  const { input, kept, work } = track;
  // Where a built track only gains tests, the code must meet them already.
  const isBuilt = input.lean && kept.length > 0 && !work.touched.some(isProductionPath);
  const { spec, bindings } = track.documents;
  const covered = new Set(tasksOf(track.documents).flatMap(({ covers }) => covers));
  const waiting = new Set(openTasks(track).flatMap(({ covers }) => covers));
  return (spec?.acceptance_criteria ?? [])
    .filter(({ id }) => covered.has(id) && !waiting.has(id))
    .map(({ id, text, holds_today }) => {
      const binding = bindings?.criteria[id];
      if (binding?.waiver) return { id, text, kind: 'manual', tests: [] };
      const tests = (binding?.tests ?? []).map(({ file, name }) => `${file}::${name}`);
      return { id, text, kind: holds_today || isBuilt || kept.includes(id) ? 'kept' : 'new', tests };
    });
}

/** Whether a changed file belongs to this track. Once a track is merged, the diff also holds other people's changes. */
export function ownership({ input, work, documents }: Track): (path: string) => boolean {
  const isMerged = input.since !== undefined && input.since !== work.base;
  const isPlanned = matcher([...tasksOf(documents).flatMap(({ paths }) => paths), ...work.allow, ...work.touched]);
  return (path) => !isRecord(path) && (!isMerged || isPlanned(path));
}

export async function readAt(run: Run, name: string, track: string, commit: string): Promise<Reading> {
  const reading = await run.step(name, 'track-read', { track, commit });
  // A reading that 0.1.0 recorded has its plan in four parts.
  return { ...reading, documents: withJoinedPlan(reading.documents) };
}

/** The committed files are a track's only state. This reads them again, if the branch has moved. */
export async function refresh(run: Run, track: Track): Promise<Signal[]> {
  const commit = track.work.head;
  if (track.readAt !== commit) {
    Object.assign(track, await readAt(run, run.next('read'), track.input.id, commit));
    track.readAt = commit;
    setCriteria(track.work, builtCriteria(track));
  }
  return track.signals;
}

/** By path, a file's text, or null to delete it. */
export type Texts = Record<string, string | null>;

/** Commits files by their paths in the project. */
export async function save(run: Run, track: Track, message: string, texts: Texts): Promise<void> {
  await commitFiles(run, track.work, message, texts);
  await refresh(run, track);
}

/** Documents as the texts that `save` takes. */
export function textsOf({ input }: Track, documents: Pick<Documents, keyof typeof FILES>): Texts {
  const texts: Texts = {};
  for (const [name, value] of Object.entries(documents))
    texts[trackPath(input.id, FILES[name as keyof typeof FILES])] = toJson(value);
  if (documents.plan) for (const name of Object.values(OLD_PLAN_FILES)) texts[trackPath(input.id, name)] = null;
  return texts;
}

export const tiersOf = ({ settings }: Track, role: string): ('fast' | 'final')[] =>
  settings.tiered.includes(role) ? ['fast', 'final'] : ['final'];
