import { dispositionsIn } from '../../artifacts/artifact.ts';
import { addQuestion, openOnes, recordAnswers, recordDispositions } from '../../artifacts/ledger.ts';
import type { Run } from '../../engine/flow.ts';
import type { Answer, Gate } from '../../engine/gate.ts';
import { type Disposition, dispositionOf, isSerious, type Row } from '../../engine/rows.ts';
import { addNotes, gateOn, union } from '../shared/work.ts';
import { type Feature, nextRole } from './feature.ts';
import { choose } from './progress.ts';
import { pipelineLines, report } from './report.ts';
import { parseCorrections } from './rules/corrections.ts';
import type { PipelineRole } from './rules/pipeline.ts';

export interface Verdict extends Answer {
  /** What the person wants redone. Absent for an approval. */
  feedback?: string;
  /** Every row's disposition, from the answer, the edited artifact or the recommendation. */
  chosen: Record<string, Disposition>;
  /** The code that the person changed while the gate waited. */
  edited: string[];
}

/** A gate as a phase describes it. It is clear unless it says otherwise, or holds a serious row or its own question. */
export type PhaseGate = Omit<Gate, 'choices'> &
  Partial<Pick<Gate, 'choices'>> & {
    /** The request for which the person sent the work back. */
    redoneFor?: string;
  };

function complete(
  feature: Feature,
  { redoneFor, ...gate }: PhaseGate,
  next: PipelineRole | undefined,
  corrected: string[],
): Gate {
  const rows = gate.rows ?? [];
  const refuted = rows.some(({ recommended }) => recommended === 'refute');
  // --unattended must not pass a gate that the person has just answered or has asked to see.
  const isExpected = corrected.length > 0 || feature.pipeline.everyGate || redoneFor !== undefined;
  const changed = redoneFor === undefined ? gate.changed : [`Redone for: ${redoneFor}`, ...(gate.changed ?? [])];
  return {
    next: next ?? 'the end of the run',
    ...gate,
    changed: corrected.length > 0 ? corrected : changed,
    attention: [
      ...(refuted ? ["The request's premise looks wrong. Stopping is recommended."] : []),
      ...(gate.attention ?? []),
    ],
    questions: openOnes(feature.ledger.questions).map(({ id, text }) => ({ id, text })),
    choices: {
      approve: 'go on',
      changes: 'have it redone, or correct the pipeline: skip qa-plan, add architect, effort medium',
      ...(next && { skip: `approve, and skip ${next}` }),
      ...gate.choices,
    },
    clear: gate.clear !== false && !refuted && !rows.some(isSerious) && !gate.questions?.length && !isExpected,
    continues: corrected.length > 0 ? undefined : gate.continues,
  };
}

/** Applies what a reply says about the pipeline, and gives the lines that lead the next showing. */
function applyCorrections(feature: Feature, text: string): { feedback: string; lines: string[] } {
  const { pipeline, applied, notes, warnings, feedback } = parseCorrections(text);
  const before = pipelineLines(feature);
  choose(feature, pipeline);
  const filed = notes.map((note) => `Filed as ${addQuestion(feature.ledger, note, 'the person').id}: ${note}`);
  const moved = pipelineLines(feature).filter((line) => !before.includes(line));
  return {
    feedback,
    lines: [...(warnings.length > 0 ? warnings : applied.map((words) => `Applied: ${words}`)), ...moved, ...filed],
  };
}

/** Shows a gate until the answer is more than a correction of the pipeline. `after` is the role whose work it shows. */
export async function passGate(
  run: Run,
  feature: Feature,
  after: PipelineRole | undefined,
  describe: () => PhaseGate,
): Promise<Verdict> {
  let corrected: string[] = [];
  let edited: string[] = [];
  let answers: Answer['answers'] = {};
  for (;;) {
    const next = nextRole(feature, after);
    const gate = complete(feature, describe(), next, corrected);
    await report(run, feature);
    const answer = await gateOn(run, feature.work, gate);
    edited = union(edited, answer.edited);
    answers = { ...answers, ...answer.answers };
    recordAnswers(feature.ledger, answer.answers ?? {}, answer.by);
    const { rows = [] } = gate;
    const typed = { ...dispositionsIn(Object.values(answer.edits).join('\n'), rows), ...answer.dispositions };
    const verdict = {
      ...answer,
      edited,
      answers,
      chosen: Object.fromEntries(rows.map((row) => [row.id, dispositionOf(row, typed)])),
    };
    if (answer.choice === 'skip' && next) choose(feature, { skip: [next] });
    if (answer.choice !== 'changes') return verdict;
    const { feedback, lines } = applyCorrections(feature, answer.text ?? '');
    corrected = lines;
    if (!feedback) continue;
    addNotes(feature.work, ...lines);
    return { ...verdict, feedback };
  }
}

/** Puts what was decided on rows into the ledger and into the artifacts that list them. */
export async function dispose(
  run: Run,
  feature: Feature,
  phase: string,
  rows: Row[],
  { chosen }: Verdict,
  names: string[],
): Promise<void> {
  if (rows.length === 0) return;
  recordDispositions(feature.ledger, phase, rows, chosen);
  await run.step(run.next('dispositions'), 'dispositions', { names, chosen });
}
