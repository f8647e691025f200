import { codeLayers, type Layered } from './rules.ts';
import { bullets } from '../../../lib/markdown.ts';
import type { Feature } from '../feature.ts';
import { type Build, proveFeature } from '../fix.ts';
import type { Run } from '../../../engine/flow.ts';
import { seeRed } from '../../shared/red.ts';
import { assign, layerBrief, passOf, runLayers, writeReport } from './layers.ts';
import { verifyLayers } from './verify.ts';

/** RED alone, GREEN side by side, VERIFY and FIX, REFACTOR where the lead asks for it, and CLOSE. */
export async function buildLayers(run: Run, feature: Feature, layered: Layered, build: Build): Promise<void> {
  const { work } = feature;
  async function verify(stage: 'verify' | 'close') {
    const { passes, tidy, asked } = await verifyLayers(run, feature, layered, stage);
    build.passes.push(...passes);
    build.troubled ||= asked;
    return tidy.filter(({ layer }) => layer !== 'tests');
  }

  const brief = await layerBrief(run, feature);
  const { written, ...red } = await seeRed(run.scope('red'), work, { role: 'teammate-tests', brief });
  await writeReport(run.scope('red'), 'tests', 'red', work.touched, written);
  build.red = red;
  build.passes.push(passOf('red', 'tests', written));

  const green = { step: 'green' as const, layers: codeLayers(layered.owned), brief };
  build.passes.push(...(await runLayers(run.scope('green'), feature, layered, green)));

  const tidy = await verify('verify');
  if (tidy.length > 0) {
    const verified = work.head;
    const list = { title: 'What to tidy', text: bullets(tidy.map(({ layer, task }) => `${layer}: ${task}`)) };
    const layers = assign(feature, layered, tidy);
    const refactor = { step: 'refactor' as const, layers, brief: [...(await layerBrief(run, feature)), list] };
    build.passes.push(...(await runLayers(run.scope('refactor'), feature, layered, refactor)));
    if (work.head !== verified) await verify('close');
  }
  await proveFeature(run, feature, 'full', build);
}
