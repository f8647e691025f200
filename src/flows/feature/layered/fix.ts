import type { Section } from '../../../contracts/brief.ts';
import type { Run } from '../../../engine/flow.ts';
import { takeResponse } from '../../shared/respond.ts';
import type { Written } from '../../shared/write.ts';
import type { Feature } from '../feature.ts';
import { VERIFY_FILE } from './documents.ts';
import { assign, layerBrief, passOf, runLayers } from './layers.ts';
import type { Layered } from './rules.ts';
import { askLead, verifyLayers, writeVerification } from './verify.ts';

/** A fix pass, with no RED and no REFACTOR: the lead scopes it, the layers that it names fix, and the lead closes. */
export async function fixByLayers(outer: Run, feature: Feature, layered: Layered, what: Section[]): Promise<Written> {
  const run = outer.scope(outer.next('layers'));
  const before = feature.work.head;
  const scoped = await askLead(run, feature, 'scope', what);
  takeResponse(feature.work, 'implementer-lead', scoped);
  const { summary, fixes } = scoped;
  const verdict = fixes.length > 0 ? 'fix' : 'pass';
  await writeVerification(run, feature, {
    stage: 'scope',
    round: 1,
    verdict,
    summary,
    fixes,
    mismatches: [],
    needsHuman: [],
  });

  const brief = [...(await layerBrief(run, feature, VERIFY_FILE)), ...what.filter((section) => 'person' in section)];
  const layers = assign(feature, layered, fixes);
  const passes = [
    passOf('scope', 'lead', scoped),
    ...(await runLayers(run, feature, layered, { step: 'fix', layers, brief })),
  ];
  if (feature.work.head !== before) passes.push(...(await verifyLayers(run, feature, layered, 'close')).passes);
  const all = passes.map(({ written }) => written);
  return {
    summary,
    tests: [],
    risks: all.flatMap(({ risks }) => risks),
    questions: all.flatMap(({ questions }) => questions),
    constraints: all.flatMap(({ constraints }) => constraints),
  };
}
