import { join } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import { roleNames } from '../../settings/roles.ts';
import type { Repo } from '../../lib/repo.ts';

export const CONTRACTS_FOLDER = '.harness/capabilities';

/** SoTOHE's main session. Code does its work here, so it has a route, which profiles name, and no contract. */
export const ORCHESTRATOR = 'orchestrator';

export const MODES = ['orchestrator-output', 'typed-pipeline'] as const;

/** SoTOHE's capabilities whose results only a flow can use. */
const TYPED_PIPELINE = [
  ORCHESTRATOR,
  'reviewer',
  'review-fix-lead',
  'dry-checker',
  'dry-fix-lead',
  'pr-reviewer',
  'ref-verifier-chain1',
  'ref-verifier-chain2',
  'obligation-fulfillment-verifier',
  'waiver-verifier',
];

export const defaultMode = (name: string): (typeof MODES)[number] =>
  TYPED_PIPELINE.includes(name) ? 'typed-pipeline' : 'orchestrator-output';

/** The roles that ship with Kairos, and the project's own contracts. */
export function capabilityNames(repo: Repo): string[] {
  const files = listDirectory(join(repo.root, CONTRACTS_FOLDER));
  return [
    ...new Set([
      ORCHESTRATOR,
      ...roleNames(),
      ...files.flatMap((file) => /^(?!readme\.)([a-z\d][\w-]*)\.md$/i.exec(file)?.[1] ?? []),
    ]),
  ];
}
