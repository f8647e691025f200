import { failures, passed } from '../../checks/run.ts';
import { runOnBase } from '../../checks/suite.ts';
import type { Draft } from '../../findings.ts';
import type { Audit } from './audit.ts';
import { amongResults } from './results.ts';

/** Drops the suspicions that rest on a test which was failing at the base. */
export async function confirmed({ context, check, change }: Audit, drafts: Draft[]): Promise<Draft[]> {
  if (!drafts.some(({ ifPassedBefore }) => ifPassedBefore)) return drafts;
  const base = await runOnBase(context, check, change);
  const isUntold = !passed(base) && (!base.tests || failures(base).some(({ unloadable }) => unloadable));
  const failed = amongResults(failures(base));
  return drafts.filter(({ ifPassedBefore: test }) => !test || !(isUntold || failed(test)));
}
