import { failedChecks } from './describe.ts';
import { changedFiles } from '../workspace/changes.ts';
import { type GivenCommand, runGiven } from './checks/given.ts';
import { prove } from './prove.ts';
import { changeableTests } from './test-names.ts';
import type { CheckResult } from '../engine/evidence.ts';
import type { Finding, Proof, ProofContext, Receipt } from './types.ts';

/** What a second proof of a receipt's commit saw. Only the reasons and names in `waived` come from the receipt. */
export interface Rerun extends Pick<Proof, 'state' | 'checks' | 'criteria' | 'flaky' | 'notes'> {
  base: string;
  /** The checks that fail in a way that no waiver covers. */
  failed: CheckResult[];
  /** The findings that the receipt does not waive. */
  findings: Finding[];
  waived: Receipt['waivers'];
  /** The changed files in which the receipt lets tests expect something else. */
  changedTests: string[];
}

/** Repeats the proof on a receipt's terms. The base and the commands are never those that the receipt names. */
export async function rerunProof(
  context: ProofContext,
  { terms, criteria, waivers }: Receipt,
  { base, commit, done }: { base: string; commit: string; done?: GivenCommand },
): Promise<Rerun> {
  const proof = await prove({ ...context, fresh: true }, { ...terms, base, commit, criteria, scope: 'full' });
  const hasRun = proof.checks.some(({ command }) => command === done?.command);
  const own = done && !hasRun ? [await runGiven(context, commit, done)] : [];
  const failed = [...own.filter(({ passed }) => !passed), ...failedChecks(proof)];
  const waiverOf = ({ id }: Finding) => waivers.find(({ finding }) => finding.id === id);
  const mayChange = changeableTests(terms.mayChangeTests.map((entry) => entry.replace(/::.*/s, '') || '**'));
  const changed = await changedFiles(context.repo, base, commit);
  return {
    base,
    state: failed.length > 0 ? 'failed' : done ? 'passed' : proof.state,
    checks: [...own, ...proof.checks],
    criteria: proof.criteria,
    flaky: proof.flaky,
    // Where the done command is the only test, the proof's notes would call the change unverified.
    notes: done && proof.state === 'unverified' ? [] : proof.notes,
    failed,
    findings: proof.findings.filter((finding) => !waiverOf(finding)),
    waived: proof.findings.flatMap((finding) => {
      const waiver = waiverOf(finding);
      return waiver ? { ...waiver, finding } : [];
    }),
    changedTests: changed.map(({ path, from }) => from ?? path).filter((path) => mayChange.file(path)),
  };
}
