import type { Change } from '../change/change.ts';
import type { Run } from '../checks/run.ts';
import type { Draft } from '../findings.ts';
import type { ProofContext, ProofRequest } from '../types.ts';
import { outOfScope } from './scope.ts';

export interface Audit {
  context: ProofContext;
  change: Change;
  request: ProofRequest;
  run: Run;
  green: boolean;
}

export async function auditText(_context: ProofContext, change: Change, request: ProofRequest): Promise<Draft[]> {
  return outOfScope(change, request.allow);
}

export async function auditRuns(_audit: Audit): Promise<{ drafts: Draft[]; flaky: string[]; notes: string[] }> {
  return { drafts: [], flaky: [], notes: [] };
}
