import { emptyLedger } from '../../artifacts/ledger.ts';
import type { Run, StepResult } from '../../engine/flow.ts';
import type { Gate } from '../../engine/gate.ts';
import { splitFrontmatter } from '../../lib/markdown.ts';
import type { Issue } from '../../trackers/link.ts';
import { newExchange } from '../shared/instructions.ts';
import { newWork } from '../shared/work.ts';
import { noDecisions } from './decisions.ts';
import type { Feature, FeatureInput } from './feature.ts';
import { areasInPhrase, parseAreas, readsAsBug } from './rules/areas.ts';
import { parseCorrections } from './rules/corrections.ts';
import { parsePipelineSection } from './rules/pipeline-section.ts';
import { amendPipeline, emptyPipeline, type Pipeline, PIPELINE_ROLES } from './rules/pipeline.ts';

/** Where nobody who can push is known to have read an issue's text, a person reads it before any agent does. */
export async function confirmIssue(run: Run, issue: Issue | undefined): Promise<void> {
  if (!issue?.unconfirmed) return;
  await run.gate({
    id: 'issue',
    title: `Work on ${issue.reference} as it is quoted here?`,
    attention: [issue.unconfirmed, issue.text],
    choices: { approve: 'start, with exactly this text' },
  });
}

/** The feature, and what the Start Gate needs besides. */
export interface Beginning {
  feature: Feature;
  background: StepResult<'background'>;
  /** Whose section set the pipeline, where it came with the issue. */
  section?: 'member' | 'outsider';
  /** The model lines in effect. */
  models: string[];
  /** What was ignored in the section. */
  doubts: string[];
  notes: string[];
}

const AREA_OPTIONS: Record<string, [label: string, pipeline: Partial<Pipeline>]> = {
  all: ['all: analysis, development, review and delivery', {}],
  triage: ['all, after a triage of the bug', { add: ['bug-triage'] }],
  each: ['all, asking at every gate', { everyGate: true }],
  analysis: ['analysis only: no code is written', { areas: ['analysis'] }],
  review: ["review only, of this branch's commits", { areas: ['review'] }],
};

async function askAreas(run: Run, offerTriage: boolean): Promise<Pipeline> {
  const options = Object.entries(AREA_OPTIONS).flatMap(([id, [label]]) =>
    id !== 'triage' || offerTriage ? { id, label } : [],
  );
  const choices = { approve: 'go on', changes: 'name the areas yourself, such as "development, review"' };
  const gate: Gate = { id: 'areas', title: 'Which areas does this run cover?', options, choices, clear: true };
  for (let attention: string[] = []; ; ) {
    const { choice, option = 'all', text = '' } = await run.gate({ ...gate, attention });
    if (choice === 'approve') return { ...emptyPipeline(), ...AREA_OPTIONS[option]?.[1] };
    const corrections = parseCorrections(text);
    const { areas, warnings } = parseAreas(corrections.feedback);
    attention = [...corrections.warnings, ...warnings.slice(0, 1)];
    if (attention.length === 0) return { ...corrections.pipeline, ...(areas && { areas }) };
  }
}

/** The person's areas win over a section's. Most requests begin with "Implement", so that word adds no area. */
function withOwnAreas(section: Pipeline | undefined, { request, areas }: FeatureInput): Pipeline {
  const own = areas ? { areas } : areasInPhrase(request);
  if (!section) return { ...emptyPipeline(), ...own };
  if (!areas && (!own || own.areas?.includes('development'))) return section;
  const develops = own?.areas?.includes('development');
  const add = section.add.filter((role) => develops || !role.startsWith('implementer'));
  return amendPipeline({ ...section, add }, { ...emptyPipeline(), ...own });
}

/** All that comes before the first agent: the settings, the person's choices, and what earlier work offers. */
export async function begin(run: Run, input: FeatureInput): Promise<Beginning> {
  const { request, issue, base } = input;
  const roles = PIPELINE_ROLES.filter((role) => role !== 'implementer' && role !== 'implementer-lead');
  const setup = await run.step('setup', 'setup', { roles });
  const inIssue = issue && !/\bderive\b/i.test(request) ? parsePipelineSection(issue.text) : undefined;
  const section = inIssue ?? parsePipelineSection(request);
  let pipeline = withOwnAreas(section?.pipeline, input);
  if (setup.gates === 'every') pipeline = { ...pipeline, everyGate: true };
  if (!section && !pipeline.areas && setup.gates !== 'few')
    pipeline = amendPipeline(pipeline, await askAreas(run, readsAsBug(`${request}\n${issue?.text ?? ''}`)));

  const background = await run.step('background', 'background', { request, analysis: pipeline.analysis });
  const body = (text: string | undefined) => text && splitFrontmatter(text).body;
  const feature: Feature = {
    input,
    pipeline,
    estimates: { label: issue?.sizeLabel },
    facts: { written: [], manualQa: setup.manualQa },
    gates: setup.gates,
    decisions: noDecisions(),
    work: { ...newWork(base), exchange: newExchange() },
    ledger: emptyLedger(),
    documents: {
      context: body(background.context),
      analysis: background.analysis,
      triage: body(background.triage?.text),
    },
    lessons: background.lessons,
    isBug: background.triage !== undefined,
    planned: [],
    stage: 'start',
    reviewBase: base,
    review: {},
    autoFixesUsed: 0,
    loops: [],
    fixedBy: {},
    finished: [],
    qaDirectory: setup.qaDirectory,
  };
  const noAnalysis =
    pipeline.analysis && !background.analysis ? [`.kairos/${pipeline.analysis} holds no analysis.`] : [];
  return {
    feature,
    background,
    section: inIssue && (issue?.trusted ? 'member' : 'outsider'),
    models: Object.entries(setup.routes).flatMap(([role, { model, source }]) =>
      source === 'default' ? [] : `${role} runs on ${model} (${source})`,
    ),
    doubts: [...(section?.warnings ?? []), ...noAnalysis],
    notes: setup.notes,
  };
}
