import {
  addConstraint,
  addDecision,
  addQuestion,
  type ConstraintCategory,
  keepEntries,
  openOnes,
} from '../../artifacts/ledger.ts';
import type { Section } from '../../contracts/brief.ts';
import type { Task, TaskResult } from '../../contracts/results.ts';
import type { Run } from '../../engine/flow.ts';
import type { Question } from '../../engine/gate.ts';
import { isAsked, type Risk, type Row } from '../../engine/rows.ts';
import { oneLine } from '../../lib/format.ts';
import { splitFrontmatter } from '../../lib/markdown.ts';
import { callAgent } from '../shared/call.ts';
import { type Responding, takeResponse } from '../shared/write.ts';
import { stopIfBroken } from './baseline.ts';
import { briefText } from './brief-text.ts';
import { dispose, isSettled, numberRisks } from './decisions.ts';
import { type DocumentName, type Feature, isFromFirstRelease, isQuickFix, runs } from './feature.ts';
import type { PhaseGate } from './gate-content.ts';
import { answersTo, passGate, type Verdict } from './gate.ts';
import { retireDecisions } from './progress.ts';
import type { Signals } from './rules/gate-policy.ts';
import type { PipelineRole } from './rules/pipeline.ts';

/** What any result may hold for the ledger and the gate. */
export interface Raised {
  risks?: Risk[];
  questions?: string[];
  constraints?: { text: string; category: ConstraintCategory }[];
  decisions?: { text: string; rationale: string }[];
}

export interface Draft<Result> {
  result: Result;
  rows: Row[];
  /** Its own questions that are still open. */
  questions: Question[];
  signals: Signals;
}

/** Enters a result's constraints, decisions and questions in the ledger, and numbers its risks. */
export function draftOf<Result extends object>(
  feature: Feature,
  role: string,
  result: Result,
  rerun = false,
): Draft<Result> {
  const { ledger, pipeline } = feature;
  const raised: Raised = result;
  const known = ledger.constraints.length;
  for (const constraint of raised.constraints ?? []) addConstraint(ledger, { ...constraint, source: role });
  for (const decision of raised.decisions ?? []) addDecision(ledger, { ...decision, phase: role });
  const questions = openOnes((raised.questions ?? []).map((text) => addQuestion(ledger, text, role)));
  const rows = numberRisks(feature, raised.risks ?? []).filter((row) => !isSettled(feature, row));
  const signals = {
    everyGate: pipeline.everyGate,
    everyWave: pipeline.everyWave,
    rowAsked: rows.some((row) => isAsked(row, isQuickFix(feature))),
    question: questions.length > 0,
    newConstraint: ledger.constraints.length > known,
    rerun,
  };
  return { result, rows, questions, signals };
}

/** What sends an agent back to work: the person's feedback, or their answers to its questions. */
export const requestsIn = (verdict: Verdict, questions = verdict.asked): string[] => [
  ...answersTo(verdict, questions),
  ...(verdict.feedback ? [verdict.feedback] : []),
];

/** A role that writes a document for a person to approve. */
export interface Phase<T extends Task> {
  role: string;
  /** Its place in the pipeline: the gate's next role is the first after this one. */
  after?: PipelineRole;
  task: T;
  topics?: string[];
  file: string;
  brief(): Section[] | Promise<Section[]>;
  /** A result from an earlier command, which spares the first call. */
  reused?: TaskResult<T>;
  /** Its last draft and the person's requests, where it is redone for a later gate. */
  redo?: { previous: string; requests: string[] };
  /** Has an earlier role, whose work this gate shows too, act on the requests first. Gives what that changed. */
  beforeRedo?(requests: string[]): Promise<string[]>;
  /** Takes the result's facts. It runs before the gate, which shows what follows from them. */
  absorb?(result: TaskResult<T>): unknown;
  document(draft: Draft<TaskResult<T>>): string;
  gate(draft: Draft<TaskResult<T>>): PhaseGate;
}

export interface Approved<Result> extends Draft<Result> {
  /** The document's body as it was approved. */
  text: string;
  /** The role, if the document is as it wrote it. */
  author?: string;
  /** Whether that is the person's edit. */
  edited: boolean;
  verdict: Verdict;
}

export function describeRevision(what: string, before: string, after: string): string {
  const parts = (text: string) => text.split(/^(?=## )/m).map((part) => part.trim());
  const titles = parts(after).flatMap((part) =>
    parts(before).includes(part) ? [] : (/^## (.*)/.exec(part)?.[1] ?? []),
  );
  return titles.length > 0 ? `Changed in the ${what}: ${titles.join(', ')}.` : `The ${what} is as it was.`;
}

/** Runs the role, and again after each request for changes or answer to its questions, until its document is approved. */
export async function approveDocument<T extends Task>(
  run: Run,
  feature: Feature,
  phase: Phase<T>,
): Promise<Approved<TaskResult<T>>> {
  const { role, task, file } = phase;
  const { ledger } = feature;
  const entries = () => new Set<object>([...ledger.constraints, ...ledger.decisions]);
  let approved = entries();
  const requests = [...(phase.redo?.requests ?? [])];
  let previous = phase.redo?.previous;
  let author = phase.redo && feature.authors?.[task as DocumentName];
  let latest: string[] = [];
  let earlier: string[] = [];
  for (;;) {
    const revision = previous
      ? [
          { title: 'Your last draft, to revise', text: briefText(previous, '', () => true), author },
          ...requests.map((person) => ({ person })),
        ]
      : [];
    const brief = [...(await phase.brief()), ...revision];
    await stopIfBroken(run, feature);
    const call = { role, task, commit: feature.work.head, brief, topics: phase.topics };
    const { result, told }: { result: TaskResult<T>; told?: string[] } =
      !previous && phase.reused ? { result: phase.reused } : await callAgent(run, call);
    takeResponse(feature.work, role, { ...(result as Responding), told });
    retireDecisions(feature);
    await phase.absorb?.(result);
    const draft = draftOf(feature, role, result, previous !== undefined);
    const written = phase.document(draft);
    await run.step(run.next('artifacts'), 'artifacts', { texts: { [file]: written } });

    await stopIfBroken(run, feature);
    const changed = previous
      ? [[...earlier, describeRevision(task === 'plan' ? task : 'document', previous, written)].join(' ')]
      : [];
    const { rows, questions } = draft;
    const verdict = await passGate(run, feature, phase.after, () => ({
      rows,
      questions,
      artifacts: [file],
      changed,
      redoneFor: latest.join(' ') || undefined,
      subject: written,
      ...phase.gate(draft),
    }));
    previous = splitFrontmatter(verdict.edits[file] ?? written).body;
    author = file in verdict.edits ? undefined : role;
    // With no implementer to come, nobody else would act on an answer to an earlier question.
    const isLast = !runs(feature, 'implementer') && !isFromFirstRelease(feature);
    latest = requestsIn(verdict, isLast ? ledger.questions : verdict.asked);
    if (latest.length === 0) {
      // Entries that the person deleted from the document leave the ledger too.
      const stands = (text: string) =>
        !written.includes(oneLine(text)) || oneLine(previous ?? '').includes(oneLine(text));
      keepEntries(ledger, (entry) => approved.has(entry) || stands(entry.text));
      await dispose(run, feature, role, rows, verdict, [file]);
      return { ...draft, text: previous, author, edited: file in verdict.edits, verdict };
    }
    requests.push(...latest);
    // What the rejected draft added to the ledger goes with it.
    keepEntries(ledger, (entry) => approved.has(entry));
    earlier = (await phase.beforeRedo?.(latest)) ?? [];
    approved = entries();
  }
}
