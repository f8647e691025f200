import type { Section } from '../../contracts/brief.ts';
import type { Task, TaskResult } from '../../contracts/results.ts';
import { renderArtifact } from '../../artifacts/artifact.ts';
import { toRows } from '../../engine/rows.ts';
import { EFFORT_OF_SIZE } from '../feature/rules/size.ts';
import { impactDocument, sizeOfImpact, triageDocument } from '../feature/documents.ts';
import { type FeatureInput, requestBrief } from '../feature/feature.ts';
import { IMPACT_FILE } from '../feature/start.ts';
import { TRIAGE_FILE } from '../feature/triage.ts';
import type { Outcome, Run } from '../../engine/flow.ts';
import { callAgent } from '../shared/call.ts';

/** One role that a person started, reading the project at `commit`. */
export async function consult<T extends Task>(
  run: Run,
  role: string,
  task: T,
  commit: string,
  brief: Section[],
): Promise<TaskResult<T>> {
  await run.step('setup', 'setup', { roles: [role] });
  return (await callAgent(run, { role, task, commit, brief })).result;
}

async function leave(run: Run, file: string, text: string, lines: string[], carried?: unknown): Promise<Outcome> {
  await run.step('artifacts', 'artifacts', { texts: { [file]: text } });
  return { result: 'reported', lines: [...lines, `Written to .kairos/${run.id}/${file}`], carried };
}

const filesAt = (commit: string): Section => ({ title: "The project's files", filesAt: commit });
const numbered = (questions: string[]) => questions.map((text, index) => ({ id: `Q${index + 1}`, text }));

async function briefFor(run: Run, input: FeatureInput): Promise<Section[]> {
  const { context = '', lessons } = await run.step('background', 'background', { request: input.request });
  return [...requestBrief(input, lessons), { title: 'The project', text: context }, filesAt(input.base)];
}

export async function contextFlow(run: Run, { base }: { base: string }): Promise<Outcome> {
  const { summary, stack, layout, patterns, conventions, testing, hazards } = await consult(
    run,
    'context-extractor',
    'context',
    base,
    [filesAt(base)],
  );
  const text = renderArtifact({
    head: { phase: 'context-extractor', status: 'ready', commit: base },
    what: summary,
    decision: 'none',
    next: 'later runs read this file, with your edits',
    body: {
      Stack: stack,
      Layout: layout,
      Patterns: patterns,
      Conventions: conventions,
      Testing: testing,
      Hazards: hazards,
    },
  });
  return leave(run, '00-context.md', text, [summary]);
}

export async function impactFlow(run: Run, input: FeatureInput): Promise<Outcome> {
  const result = await consult(run, 'impact-assessment', 'impact', input.base, await briefFor(run, input));
  const text = impactDocument({ result, rows: toRows(result.risks), questions: numbered(result.questions) });
  const size = sizeOfImpact(result);
  return leave(
    run,
    IMPACT_FILE,
    text,
    [result.summary, `Size ${size}, effort ${EFFORT_OF_SIZE[size]}`, ...result.questions],
    result,
  );
}

export async function triageFlow(run: Run, input: FeatureInput): Promise<Outcome> {
  const result = await consult(run, 'bug-triage', 'triage', input.base, await briefFor(run, input));
  const text = triageDocument({ result, rows: [], questions: numbered(result.questions) });
  return leave(
    run,
    TRIAGE_FILE,
    text,
    [
      result.summary,
      `Reproduced: ${result.reproduced}. Recommended: ${result.recommended_entry}.`,
      ...result.questions,
    ],
    result,
  );
}
