import { join } from 'node:path';
import { recordDirectory } from '../lib/paths.ts';
import type { Repo } from '../lib/repo.ts';

/** Where a clone notes the fleet that it has joined. Every command looks for it, so this module stays small. */
export const fleetFile = (repo: Repo): string => join(recordDirectory(repo), 'fleet.json');
