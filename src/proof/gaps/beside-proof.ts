import { readChange } from '../change/change.ts';
import { startBeside } from '../checks/beside.ts';
import { commandsFor } from '../checks/commands.ts';
import { earlierRun, passed } from '../checks/run.ts';
import { prove } from '../prove.ts';
import type { Proof, ProofContext, ProofRequest } from '../types.ts';
import { changedSource } from './source.ts';

/** A longer suite tends to use all cores itself, and a search that is thrown away would cost more. */
const LONGEST_SUITE_MS = 5000;

/** Looks for gaps before the change's tests have run. The base's run says what to expect of them. */
async function searchEarly(context: ProofContext, { base, commit }: ProofRequest) {
  const change = await readChange(context.repo, base, commit);
  const { test: command } = await commandsFor(context, change.base, change.head);
  const before = command ? await earlierRun(context, { name: 'test', command }, change.base) : undefined;
  const isQuick = before?.tests && passed(before) && before.durationMs <= LONGEST_SUITE_MS;
  if (!isQuick || changedSource(change).length === 0) return undefined;
  return { command, found: await (await import('./index.ts')).findGaps(context, change, before, true) };
}

/** The proof, with the gaps of the change if they could be found at the same time. */
export async function proveBesideGaps(context: ProofContext, request: ProofRequest): Promise<Proof> {
  const isWanted = context.settings.get('gap-time') !== 0;
  const search = isWanted ? startBeside(context, (own) => searchEarly(own, request)) : undefined;
  try {
    const proof = await prove(context, request);
    const suite = proof.checks.find(({ name }) => name === 'test');
    const isClean = proof.canHaveGaps && proof.state === 'passed' && proof.findings.length + proof.flaky.length === 0;
    // Tests that the change made much slower earn the search a longer time limit.
    if (!search || !suite || !isClean || suite.durationMs > LONGEST_SUITE_MS * 2) return proof;
    context.onProgress?.('Looking for gaps in the tests');
    const early = await search.result;
    // The change may touch a project whose tests the base's command leaves out.
    return early?.command === suite.command ? { ...proof, found: early.found } : proof;
  } finally {
    await search?.stop();
  }
}
