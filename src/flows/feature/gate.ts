import { dispositionsIn } from '../../artifacts/artifact.ts';
import { addQuestion, recordAnswers } from '../../artifacts/ledger.ts';
import type { Run } from '../../engine/flow.ts';
import { type Answer, BY_RULE, type Question } from '../../engine/gate.ts';
import { type Disposition, dispositionOf, type Row } from '../../engine/rows.ts';
import { amended, clearResponses, instruct } from '../shared/instructions.ts';
import { addNotes, amendCriteria, gateOn, union } from '../shared/work.ts';
import { takeLateEdits, writeCriteria } from './criteria.ts';
import { disposePostponed, postpone, preselect, remember } from './decisions.ts';
import { type Feature, isDue, isFromFirstRelease, nextRole } from './feature.ts';
import { completeGate, isPostponable, type PhaseGate, subjectOf, withPostponed } from './gate-content.ts';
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
  /** Nobody was asked, since a later gate shows all of this one. */
  isPostponed?: boolean;
  /** The questions that this gate's agents had, with those of the gates that it stands for. */
  asked: Question[];
  /** The implementer's risks from a postponed gate that are to be fixed. */
  risksToFix: Row[];
}

const answerLine = ({ id, text }: Question, answer: string) => `My answer to ${id} (${text}): ${answer}`;

export function answersTo({ answers = {} }: Pick<Answer, 'answers'>, questions: Question[]): string[] {
  return questions.flatMap((question) =>
    answers[question.id]?.trim() ? answerLine(question, answers[question.id] ?? '') : [],
  );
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
  const { work, ledger, decisions } = feature;
  let corrected: string[] = [];
  let edited: string[] = [];
  let answers: Answer['answers'] = {};
  for (;;) {
    const next = nextRole(feature, after);
    const phase = withPostponed(feature, preselect(feature, describe()));
    await writeCriteria(run, feature);
    const gate = await completeGate(run, feature, phase, next, corrected);
    await report(run, feature);
    const answer = await gateOn(run, work, gate);
    edited = union(edited, answer.edited);
    answers = { ...answers, ...answer.answers };
    recordAnswers(ledger, answer.answers ?? {}, answer.by);
    const { rows = [], questions = [] } = gate;
    const typed = { ...dispositionsIn(Object.values(answer.edits).join('\n'), rows), ...answer.dispositions };
    const chosen = Object.fromEntries(rows.map((row) => [row.id, dispositionOf(row, typed)]));
    const asked = phase.questions ?? [];
    const isOthers = ({ id }: Question) => !phase.isAboutDocument || !asked.some((own) => own.id === id);
    instruct(work, ...takeLateEdits(feature, answer.edits), ...answersTo(answer, questions.filter(isOthers)));
    if (answer.by !== BY_RULE) {
      if (answer.choice !== 'changes') amendCriteria(work, amended(work.criteria, work.exchange?.proposals ?? []));
      clearResponses(work);
    }
    remember(feature, gate, { ...answer, dispositions: typed }, subjectOf(phase, gate), phase.showsCriteria);

    const isPostponed = isPostponable(feature, phase) && answer.by === BY_RULE;
    if (isPostponed) postpone(decisions, phase, after ?? gate.id);
    const option =
      answer.option ?? (gate.options && !isFromFirstRelease(feature) ? decisions.options[gate.id] : undefined);
    const verdict = { ...answer, option, edited, answers, chosen, asked, isPostponed, risksToFix: [] };
    if (answer.choice === 'skip' && next) choose(feature, { skip: [next] });
    if (answer.choice !== 'changes') {
      // A note beside an approval goes to the agents that are still to come.
      if (isDue(feature, 'implementer') && !gate.diff) instruct(work, answer.text);
      return { ...verdict, risksToFix: await disposePostponed(run, feature, gate.id, chosen) };
    }
    const { feedback, lines } = applyCorrections(feature, answer.text ?? '');
    corrected = lines;
    if (!feedback) continue;
    addNotes(work, ...lines);
    if (!phase.isAboutDocument) instruct(work, feedback);
    return { ...verdict, feedback };
  }
}
