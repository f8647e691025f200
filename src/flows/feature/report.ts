import type { HandOver, Report } from '../../artifacts/report.ts';
import type { Run } from '../../engine/flow.ts';
import { factsOf, type Feature, isQuickFix, isRework, runs } from './feature.ts';
import { chooseImplementer, decide, type Derived, DERIVED_ROLES, type Stage } from './rules/derivation.ts';
import { autoFixBudget } from './rules/effort.ts';
import { AREAS, type PipelineRole } from './rules/pipeline.ts';

const STAGES: Stage[] = ['start', 'implementation gate', 'review gate'];

/** Which implementer it is, once that is known. */
function nameOf(feature: Feature, role: PipelineRole): string {
  if (role !== 'implementer' || !runs(feature, role)) return role;
  return (
    feature.implementer ?? (isQuickFix(feature) ? chooseImplementer(factsOf(feature), feature.pipeline).role : role)
  );
}

/** Each role with the rule that decided it. With a stage, only the roles that are decided there. */
export function pipelineLines(feature: Feature, stage?: Stage): string[] {
  const derived = DERIVED_ROLES.map((role) => decide(role, factsOf(feature), feature.pipeline));
  const describe = (each: Derived) => `${each.runs ? '✓' : '–'} ${nameOf(feature, each.role)}: ${each.rule}`;
  if (stage) return derived.filter(({ decidedAt }) => decidedAt === stage).map(describe);
  const isKnown = ({ decidedAt, chosen }: Derived) =>
    chosen || STAGES.indexOf(decidedAt) <= STAGES.indexOf(feature.stage);
  const later = STAGES.flatMap((at) => {
    const roles = derived.filter((each) => each.decidedAt === at && !isKnown(each)).map(({ role }) => role);
    return roles.length > 0 ? `? ${roles.join(', ')}: decided at the ${at}` : [];
  });
  return [...derived.filter(isKnown).map(describe), ...later];
}

/** The pipeline in two lines: who runs, and who doesn't. */
export function describeRoles(feature: Feature): string[] {
  const derived = DERIVED_ROLES.map((role) => decide(role, factsOf(feature), feature.pipeline));
  const isKnown = ({ decidedAt, chosen }: Derived) =>
    chosen || STAGES.indexOf(decidedAt) <= STAGES.indexOf(feature.stage);
  const names = (wanted: (each: Derived) => boolean) =>
    derived
      .filter(wanted)
      .map(({ role }) => nameOf(feature, role))
      .join(', ');
  const skipped = names((each) => isKnown(each) && !each.runs);
  return [
    `Runs ${names((each) => isKnown(each) && each.runs) || 'no agent'}${derived.every(isKnown) ? '' : ', and others if the diff calls for them'}`,
    ...(skipped ? [`Skips ${skipped}`] : []),
  ];
}

export const handOverOf = ({ story, work, decisions: { fixed, left } }: Feature): HandOver => ({
  summary: story?.subject ?? '',
  added: work.exchange?.instructions.map(({ text }) => text) ?? [],
  fixed,
  left,
});

const CRITERION_STATUS = { proven: 'covered', manual: 'manual', unproven: 'pending', unmet: 'gap' };

function reportOf(feature: Feature): Report {
  const { pipeline, work, input } = feature;
  const { effort } = factsOf(feature);
  const size = pipeline.size ?? feature.estimates.size;
  const autoFixes = autoFixBudget(pipeline, effort);
  const epic = pipeline.epic ?? input.issue?.epic;
  return {
    effort,
    size,
    settings: {
      effort,
      size,
      epic_ref: epic && { key: epic },
      analysis_ref: pipeline.analysis,
      areas: pipeline.areas ?? AREAS,
      derivation: pipeline.checklist ? 'off' : 'on',
      active_agents: DERIVED_ROLES.filter((role) => runs(feature, role)).map(
        (role) => `${nameOf(feature, role)}-agent`,
      ),
      overrides: { skip: pipeline.skip, add: pipeline.add },
      loop_policy: { review: { mode: autoFixes > 0 ? 'auto' : 'manual', max_retries: autoFixes } },
      wave_gates: pipeline.everyWave ? 'every_wave' : 'on_signal',
      phase_gates: pipeline.everyGate || isRework(feature) ? 'every_gate' : 'on_signal',
      quick_fix_mode: isQuickFix(feature),
    },
    pipeline: pipelineLines(feature),
    ledger: feature.ledger,
    criteria: work.criteria.map(({ id, text, tests }) => {
      const state = work.proof?.criteria.find((evidence) => evidence.id === id)?.state ?? 'unproven';
      return { id, text, status: CRITERION_STATUS[state], where: tests.join('; ') };
    }),
    plannedFiles: feature.planned,
    changedFiles: feature.facts.written,
    loops: feature.loops,
    fixedBy: feature.fixedBy,
    handOver: handOverOf(feature),
  };
}

export async function report(run: Run, feature: Feature): Promise<void> {
  await run.step(run.next('report'), 'report', { report: reportOf(feature) });
}
