import type { Section } from '../../contracts/brief.ts';
import type { CheckResult, Gap } from '../../engine/evidence.ts';
import type { Run } from '../../engine/flow.ts';
import { isTestPath } from '../../lib/test-paths.ts';
import { asGlobs } from '../../lib/writable-paths.ts';
import { describeCheck, describeFinding, failedChecks } from '../../proof/describe.ts';
import type { Finding, Proof, ProofRequest } from '../../proof/types.ts';
import { offerNeeds } from './baseline.ts';
import { instruct } from './instructions.ts';
import { evidenceOf, gateOn, recordProof, union, waive, type Work } from './work.ts';

const REPAIRS_BEFORE_ASKING = 2;

/** How often a writer may still be sent back with nobody asked. A loop around a check keeps one for all its turns. */
export interface Repairs {
  left: number;
}

export const newRepairs = (): Repairs => ({ left: REPAIRS_BEFORE_ASKING });

export function termsOf({ allow, touched, mayChangeTests, waivedFailures }: Work) {
  return { allow: union(asGlobs(allow), touched.filter(isTestPath)), mayChangeTests, waivedFailures };
}

export function openFindings({ proof, waivers }: Work): Finding[] {
  return proof?.findings.filter(({ id }) => !waivers.some(({ finding }) => finding.id === id)) ?? [];
}

export const isSound = (work: Work): boolean => work.proof?.state !== 'failed' && openFindings(work).length === 0;

export async function proveWork(run: Run, work: Work, scope: ProofRequest['scope']): Promise<Proof> {
  const { base, head: commit, criteria } = work;
  const proof = await run.step(run.next('proof'), 'prove', { base, commit, ...termsOf(work), criteria, scope });
  recordProof(work, proof, commit);
  if (work.gapReasons && !work.worktree) await seekGaps(run, work);
  return proof;
}

/** Names a gap in a way that holds when lines move. */
export const gapKey = ({ file, kind, evidence }: Gap): string => `${file} ${kind} ${evidence.replace(/\n.*$/, '')}`;

/** Adds its gaps to the work's proof, if that is sound. */
export async function seekGaps(run: Run, work: Work): Promise<Gap[]> {
  const { base, proof, gapReasons } = work;
  if (!proof?.canHaveGaps || !isSound(work)) return [];
  const found = await run.step(run.next('gaps'), 'gaps', { base, commit: proof.commit });
  const gaps = found.gaps.map((gap) => ({ ...gap, reason: gapReasons?.[gapKey(gap)] }));
  recordProof(work, { ...proof, gaps, notes: union(proof.notes, found.notes) }, proof.commit);
  return gaps;
}

/** The proof of somebody's own commits, for a report. Nothing was approved beforehand, so no path is out of bounds. */
export async function proveAsItIs(run: Run, base: string, commit: string): Promise<Proof> {
  const noTerms = { mayChangeTests: [], waivedFailures: [], criteria: [] };
  const proof = await run.step('proof', 'prove', { base, commit, ...noTerms, scope: 'full' });
  if (!proof.canHaveGaps) return proof;
  const { gaps, notes } = await run.step('gaps', 'gaps', { base, commit });
  return { ...proof, gaps, notes: [...proof.notes, ...notes] };
}

export const checkSection = (check: CheckResult): Section => ({
  title: describeCheck(check),
  text: check.output || '(no output)',
});

/** The failed checks and open findings, as a brief for the writer who must fix them. */
export function problemsBrief(work: Work): Section[] {
  return [
    { say: 'The engine checked the work, and it does not hold yet. Fix the cause of each problem below.' },
    ...(work.proof ? failedChecks(work.proof) : []).map(checkSection),
    { title: 'Findings', text: openFindings(work).map(describeFinding).join('\n') },
  ];
}

/** A failed check and an empty change are never waived. */
async function askAboutProof(run: Run, work: Work, proof: Proof): Promise<string | undefined> {
  const findings = openFindings(work);
  const waivable = proof.state !== 'failed' && findings.every(({ kind }) => kind !== 'no-change');
  const needs = offerNeeds(failedChecks(proof));
  const answer = await gateOn(run, work, {
    id: 'proof',
    title: 'The work is not proven',
    attention: [...findings.map(describeFinding), ...needs.attention],
    ...evidenceOf(work),
    needsReason: waivable,
    choices: {
      approve: waivable
        ? 'waive these findings, with a reason'
        : (needs.offer ?? 'check again, after your own fix in the worktree or the settings'),
      changes: 'send it back to the writer, with your advice',
    },
  });
  if (answer.choice === 'changes') return answer.text;
  if (!waivable) await needs.accept(run);
  // If the person edited the code, the findings may have changed, so none is waived yet.
  else if (answer.edited.length === 0)
    waive(work, { findings: findings.map((finding) => ({ finding, reason: answer.text ?? '', by: answer.by })) });
  return undefined;
}

/**
 * Proves the work, and has `repair` fix what does not hold. Past the cap, or once a repair changes nothing, a person
 * decides. Says whether it came to that.
 */
export async function proveUntilSound(
  run: Run,
  work: Work,
  scope: ProofRequest['scope'],
  repair: (brief: Section[]) => Promise<unknown>,
  repairs = newRepairs(),
): Promise<{ asked: boolean }> {
  let asked = false;
  let repairedTree: string | undefined;
  for (;;) {
    const proof = await proveWork(run, work, scope);
    if (isSound(work)) return { asked };
    const isEnvironment = failedChecks(proof).some(({ need }) => need);
    // No writer can settle whether a failure is the one that was waived.
    const isForPerson = proof.state !== 'failed' && openFindings(work).every(({ kind }) => kind === 'old-failure');
    if (repairs.left > 0 && proof.tree !== repairedTree && !isEnvironment && !isForPerson) {
      repairs.left--;
      repairedTree = proof.tree;
      await repair(problemsBrief(work));
      continue;
    }
    asked = true;
    const seen = work.head;
    const advice = await askAboutProof(run, work, proof);
    instruct(work, advice);
    if (advice !== undefined) await repair([...problemsBrief(work), { person: advice }]);
    else if (isSound(work) && work.head === seen) {
      // No gaps were sought while the findings were open.
      if (work.gapReasons && !work.worktree) await seekGaps(run, work);
      return { asked };
    }
    repairs.left = 0;
  }
}
