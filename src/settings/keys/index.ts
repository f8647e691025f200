import { batchKeys } from './batch.ts';
import { hostKeys } from './hosts.ts';
import { proofKeys } from './proof.ts';
import { runKeys } from './run.ts';
import { teamsKeys } from './teams.ts';
import { trackKeys } from './track.ts';
import { trackersKeys } from './trackers.ts';
import { workspaceKeys } from './workspace.ts';

/**
 * A name that ends in `.<role>` or `.<name>` stands for a family of keys. `npm run docs` writes the table in
 * docs/settings.md from each key's comment: its type, then what it does, then `Default: …` if the code's is not plain.
 */
export const KEYS = {
  ...runKeys,
  ...workspaceKeys,
  ...proofKeys,
  ...hostKeys,
  ...teamsKeys,
  ...trackKeys,
  ...trackersKeys,
  ...batchKeys,
};
