import { acceptRisks } from '../../../artifacts/ledger.ts';
import type { Section } from '../../../contracts/brief.ts';
import type { TaskResult } from '../../../contracts/results.ts';
import type { Run } from '../../../engine/flow.ts';
import { callAgent } from '../../shared/call.ts';
import { isSound, problemsBrief, proveWork } from '../../shared/prove.ts';
import { evidenceOf, gateOn, union } from '../../shared/work.ts';
import { takeResponse, type Written } from '../../shared/write.ts';
import type { Feature } from '../feature.ts';
import type { Pass } from '../fix.ts';
import { type LayerTask, reportFile, type Verification, VERIFY_FILE, verifyDocument } from './documents.ts';
import { assign, layerBrief, passOf, runLayers } from './layers.ts';
import { countMisses, type Layered, LAYERS, type Mismatch, missKey, reasonsToStop } from './rules.ts';

const describeMismatch = ({ layer, field, expected, found }: Mismatch) =>
  `${layer} misses ${field}: expected ${expected}; found ${found}`;

/** Calls the lead, which only reads. */
async function askLead<T extends 'verify' | 'scope'>(
  run: Run,
  feature: Feature,
  task: T,
  more: Section[],
): Promise<TaskResult<T>> {
  const { work, reviewBase } = feature;
  const brief = [
    ...(await layerBrief(run, feature, ...LAYERS.map(reportFile), VERIFY_FILE)),
    { title: 'The change so far', diff: { from: reviewBase, to: work.head } },
    ...more,
  ];
  return (await callAgent(run, { role: 'implementer-lead', task, commit: work.head, brief })).result;
}

async function writeVerification(run: Run, { work }: Feature, verification: Verification): Promise<void> {
  const proof = work.proof?.commit === work.head ? work.proof : undefined;
  await run.step(run.next('artifacts'), 'artifacts', { texts: { [VERIFY_FILE]: verifyDocument(verification, proof) } });
}

/** Computes the verdict from what the lead reports. */
function judge(layered: Layered, result: TaskResult<'verify'>, stage: 'verify' | 'close', round: number): Verification {
  const open = result.mismatches.filter((mismatch) => !layered.accepted.includes(missKey(mismatch)));
  const mismatches = countMisses(layered.misses, open);
  const fixes = [
    ...mismatches.map(({ layer, field, expected }) => ({ layer, task: `Meet ${field}: ${expected}`, paths: [] })),
    ...result.fixes,
  ];
  const needsHuman = [...result.needs_human, ...reasonsToStop(mismatches, fixes.length > 0, round - 1)];
  const verdict = needsHuman.length > 0 ? 'human' : fixes.length > 0 ? 'fix' : 'pass';
  return { stage, round, verdict, summary: result.summary, mismatches, fixes, needsHuman };
}

/** Gives the person's advice for another round, or undefined if they take the layers as they are. */
async function askPerson(run: Run, feature: Feature, layered: Layered, { mismatches, needsHuman }: Verification) {
  const { work, ledger } = feature;
  const { choice, text } = await gateOn(run, work, {
    id: 'layers',
    title: 'The layers do not meet their contracts',
    attention: [...needsHuman, ...mismatches.map(describeMismatch)],
    ...evidenceOf(work),
    artifacts: [VERIFY_FILE],
    choices: {
      approve: `go on with these mismatches accepted${isSound(work) ? '' : '; the checks must still come to pass'}`,
      changes: 'one more fix round, with your advice',
    },
  });
  if (choice === 'changes') return text;
  layered.accepted = union(layered.accepted, mismatches.map(missKey));
  acceptRisks(ledger, ...mismatches.map(describeMismatch));
  return undefined;
}

/**
 * VERIFY and FIX in turn, until the layers meet their contracts or a person takes them as they are. A failed check
 * that the lead assigns to no layer is left to the proof that follows.
 */
export async function verifyLayers(
  outer: Run,
  feature: Feature,
  layered: Layered,
  stage: 'verify' | 'close',
): Promise<{ passes: Pass[]; tidy: LayerTask[]; asked: boolean }> {
  const { work } = feature;
  const passes: Pass[] = [];
  let asked = false;
  for (let round = 1; ; round++) {
    const run = outer.scope(outer.next(stage));
    await proveWork(run, work, stage === 'verify' ? 'full' : 'related');
    const result = await askLead(run, feature, 'verify', [
      ...(isSound(work)
        ? [{ say: "The engine's checks pass." }]
        : problemsBrief(work).with(0, { say: 'The engine ran the checks:' })),
      { title: 'Mismatches that the person has accepted', text: layered.accepted.join('\n') },
    ]);
    const verification = judge(layered, result, stage, round);
    await writeVerification(run, feature, verification);
    const ending = () => ({ passes: [...passes, passOf(stage, 'lead', result)], tidy: result.tidy, asked });
    if (verification.verdict === 'pass') return ending();

    let { fixes } = verification;
    const advice: Section[] = [];
    if (verification.verdict === 'human') {
      asked = true;
      const person = await askPerson(run, feature, layered, verification);
      if (person === undefined) return ending();
      advice.push({ person });
      // The advice may be for another layer than the one that missed.
      const scoped = await askLead(run, feature, 'scope', advice);
      fixes = scoped.fixes;
      await writeVerification(run, feature, { ...verification, verdict: 'fix', summary: scoped.summary, fixes });
    }
    const brief = [...(await layerBrief(run, feature, VERIFY_FILE)), ...advice];
    const layers = assign(feature, layered, fixes);
    passes.push(...(await runLayers(run.scope('fix'), feature, layered, { step: 'fix', layers, brief })));
  }
}

/** A fix pass, with no RED and no REFACTOR: the lead scopes it, the layers that it names fix, and the lead closes. */
export async function fixByLayers(outer: Run, feature: Feature, layered: Layered, what: Section[]): Promise<Written> {
  const run = outer.scope(outer.next('layers'));
  const before = feature.work.head;
  const scoped = await askLead(run, feature, 'scope', what);
  takeResponse(feature.work, 'implementer-lead', scoped);
  const { summary, fixes } = scoped;
  const verdict = fixes.length > 0 ? 'fix' : 'pass';
  const nothingElse = { mismatches: [], needsHuman: [] };
  await writeVerification(run, feature, { stage: 'scope', round: 1, verdict, summary, fixes, ...nothingElse });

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
