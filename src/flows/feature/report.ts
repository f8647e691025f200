import type { HandOver, Report } from '../../artifacts/report.ts';
import type { Run } from '../../engine/flow.ts';
import { factsOf, type Feature, isQuickFix, isRework, runs } from './feature.ts';
import { chooseImplementer, decide, DERIVED_ROLES, type Stage } from './rules/derivation.ts';
import { AREAS, type PipelineRole } from './rules/pipeline.ts';
import { autoFixBudget } from './rules/size.ts';

const STAGES: Stage[] = ['start', 'implementation gate', 'review gate'];

/** Which implementer it is, once that is known. */
function nameOf(feature: Feature, role: PipelineRole): string {
  if (role !== 'implementer' || !runs(feature, role)) return role;
  return (
    feature.implementer ?? (isQuickFix(feature) ? chooseImplementer(factsOf(feature), feature.pipeline).role : role)
  );
}

/** Every role's fate on the facts so far, and whether later facts can still change it. */
const rolesOf = (feature: Feature) =>
  DERIVED_ROLES.map((role) => {
    const derived = decide(role, factsOf(feature), feature.pipeline);
    const isKnown = derived.chosen || STAGES.indexOf(derived.decidedAt) <= STAGES.indexOf(feature.stage);
    return { ...derived, name: nameOf(feature, role), isKnown };
  });

/** Each role with the rule that decided it. With a stage, only the roles that are decided there. */
export function pipelineLines(feature: Feature, stage?: Stage): string[] {
  const roles = rolesOf(feature);
  const shown = roles.filter(({ decidedAt, isKnown }) => (stage ? decidedAt === stage : isKnown));
  const later = (stage ? [] : STAGES).flatMap((at) => {
    const open = roles.filter(({ decidedAt, isKnown }) => decidedAt === at && !isKnown).map(({ role }) => role);
    return open.length > 0 ? `? ${open.join(', ')}: decided at the ${at}` : [];
  });
  return [...shown.map(({ runs, name, rule }) => `${runs ? '✓' : '–'} ${name}: ${rule}`), ...later];
}

/** The pipeline in two lines: who runs, and who doesn't. */
export function describeRoles(feature: Feature): string[] {
  const roles = rolesOf(feature);
  const names = (wanted: boolean) =>
    roles.flatMap(({ isKnown, runs, name }) => (isKnown && runs === wanted ? name : [])).join(', ');
  const later = roles.every(({ isKnown }) => isKnown) ? '' : ', and others if the change calls for them';
  return [`Agents: ${names(true) || 'none'}${later}`, ...(names(false) ? [`Left out: ${names(false)}`] : [])];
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
      active_agents: rolesOf(feature).flatMap(({ runs, name }) => (runs ? `${name}-agent` : [])),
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
