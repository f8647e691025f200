import { hostKeys } from './hosts.ts';
import { proofKeys } from './proof.ts';
import { runKeys } from './run.ts';
import { workspaceKeys } from './workspace.ts';

/** A name that ends in `.<role>` or `.<name>` stands for a family of keys. */
export const KEYS = { ...runKeys, ...workspaceKeys, ...proofKeys, ...hostKeys };
