import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../lib/paths.ts';

/** A file that the build made for the browser. */
export const readAsset = (name: string): string => readFileSync(join(packageRoot, 'dist/web', name), 'utf8');
