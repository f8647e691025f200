import type { Change } from '../../change/change.ts';
import type { Check, CheckRun } from '../../checks/run.ts';
import type { ProofContext, ProofRequest } from '../../types.ts';
import type { Reading } from '../reading.ts';

/** What the audits that run tests start from. */
export interface Audit {
  context: ProofContext;
  change: Change;
  request: ProofRequest;
  reading: Reading;
  /** The project's test command, and what it gave on the changed tree. */
  check: Check;
  run: CheckRun;
  green: boolean;
}
