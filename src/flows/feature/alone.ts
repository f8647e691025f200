import type { Section } from '../../contracts/brief.ts';
import type { Outcome, Run } from '../../engine/flow.ts';
import { toRows } from '../../engine/rows.ts';
import { consult, filesAt, reportIn } from '../shared/consult.ts';
import { impactDocument, sizeOfImpact, triageDocument } from './documents.ts';
import { type FeatureInput, requestBrief } from './feature.ts';
import { EFFORT_OF_SIZE } from './rules/size.ts';
import { IMPACT_FILE } from './start.ts';
import { describeTriage, TRIAGE_FILE } from './triage.ts';

// `kairos impact` and `kairos triage` run one phase alone. A later run of the same request reuses the result.

const numbered = (questions: string[]) => questions.map((text, index) => ({ id: `Q${index + 1}`, text }));

async function briefFor(run: Run, input: FeatureInput): Promise<Section[]> {
  const { context = '', lessons } = await run.step('background', 'background', { request: input.request });
  return [...requestBrief(input, lessons), { title: 'The project', text: context }, filesAt(input.base)];
}

export async function impactFlow(run: Run, input: FeatureInput): Promise<Outcome> {
  const result = await consult(run, 'impact-assessment', 'impact', input.base, await briefFor(run, input));
  const text = impactDocument({ result, rows: toRows(result.risks), questions: numbered(result.questions) });
  const size = sizeOfImpact(result);
  const lines = [result.summary, `Size ${size}, effort ${EFFORT_OF_SIZE[size]}`, ...result.questions];
  return reportIn(run, IMPACT_FILE, text, lines, result);
}

export async function triageFlow(run: Run, input: FeatureInput): Promise<Outcome> {
  const result = await consult(run, 'bug-triage', 'triage', input.base, await briefFor(run, input));
  const text = triageDocument({ result, rows: [], questions: numbered(result.questions) });

  return reportIn(run, TRIAGE_FILE, text, [result.summary, describeTriage(result), ...result.questions], result);
}
