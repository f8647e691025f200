import type { CheckResult } from '../../engine/evidence.ts';
import type { Run, StepResult } from '../../engine/flow.ts';
import type { Gate } from '../../engine/gate.ts';
import { listSome } from '../../lib/format.ts';
import { failuresIn } from '../../proof/describe.ts';
import type { Baseline } from '../../proof/types.ts';
import { union, waive, type Work } from './work.ts';

export type Checked = StepResult<'baseline'>;

/** Offers the settings that failed checks need from the sandbox. `accept` saves them, and reloads the settings. */
export function offerNeeds(checks: CheckResult[]) {
  const needs = checks.flatMap(({ need }) => need ?? []);
  const values = Object.fromEntries(needs.map(({ setting, value }) => [setting, value]));
  const lines = Object.entries(values).map(([setting, value]) => `"${setting}: ${value}"`);
  return {
    attention: union(needs.map(({ why }) => why)),
    offer: lines.length > 0 ? `set ${lines.join(' and ')} for you in this repo, and check again` : undefined,
    async accept(run: Run) {
      if (lines.length > 0) await run.step(run.next('remember'), 'remember', { values });
      await run.step(run.next('reconfigure'), 'reconfigure', {});
    },
  };
}

/** Starts the project's checks on the base. Leave it running beside the analysis, and settle it before any writer. */
export function startBaseline(run: Run, work: Work): Promise<Checked> {
  return run.step(run.next('checks'), 'baseline', { commit: work.base });
}

function failingGate({ checks }: Baseline, failures: string[]): Gate {
  return {
    id: 'baseline',
    title: 'Some checks fail before any change',
    attention: [`Failing: ${listSome(failures, 10)}`],
    checks,
    options: [
      { id: 'must-pass', label: 'have the agent fix them too: they must pass at the end' },
      { id: 'waive', label: 'let them stay, in later runs too; it asks again if they could hide a new one' },
      { id: 'again', label: 'check again, after your change to the settings or the machine' },
    ],
    choices: { approve: 'go on' },
  };
}

/** Asks a person for as long as the suite can't run at all. Call it while no other step runs. */
export async function mendEnvironment(run: Run, work: Work, first: Checked): Promise<Checked> {
  let baseline = first;
  while (baseline.state === 'broken') {
    const needs = offerNeeds(baseline.checks);
    await run.gate({
      id: 'environment',
      title: "The project's tests can't run here",
      attention: [
        'This is a fault of the environment, so no agent is asked to fix it.',
        ...(needs.offer ? needs.attention : ['Fix the machine, or set `test` or `prepare` in .kairos-cfg/config.']),
      ],
      checks: baseline.checks,
      artifacts: baseline.log ? [baseline.log] : undefined,
      choices: { approve: needs.offer ?? 'check again' },
    });
    await needs.accept(run);
    baseline = await startBaseline(run, work);
  }
  return baseline;
}

/**
 * Resolves once the suite can run here, and a person has decided on what already fails. The failures that `asked`
 * picks are the job itself, so they must pass and need no decision. Call it while no other step runs.
 */
export async function settleBaseline(
  run: Run,
  work: Work,
  started: Promise<Checked> | Checked = startBaseline(run, work),
  asked: (failures: string[]) => string[] = () => [],
): Promise<Baseline> {
  for (let checked = await started; ; checked = await startBaseline(run, work)) {
    const baseline = await mendEnvironment(run, work, checked);
    const toFix = asked(failuresIn(baseline));
    const failures = failuresIn(baseline).filter((failure) => !toFix.includes(failure));
    const open = failures.filter((failure) => !baseline.waived.includes(failure));
    waive(work, { failures: failures.filter((failure) => !open.includes(failure)) });
    if (open.length === 0) return baseline;
    const { option } = await run.gate(failingGate(baseline, open));
    if (option === 'again') {
      await offerNeeds(baseline.checks).accept(run);
      continue;
    }
    if (option === 'waive') {
      await run.step(run.next('waive'), 'waive-failures', { failures, complaints: baseline.complaints });
      waive(work, { failures });
    }
    return baseline;
  }
}
