import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch/posix.js';
import { splitNul } from '../changes.ts';
import { mirroredPaths } from '../dependencies/mirror.ts';
import { isFolder } from '../disk.ts';
import { changedAfter } from './known-changes.ts';
import { toolOutputIn } from './edits.ts';
import { isEnvFile } from './env-files.ts';
import { type Slot, slotGit } from './slot.ts';

export interface IgnoredFile {
  path: string;
  /** The outermost folder that is ignored, or the file itself. */
  root: string;
}

/** What builds, test runs and dev servers usually leave behind, where the repo ignores it. */
const BUILD_OUTPUT = [
  '{dist,build,out,output,target,obj,coverage,htmlcov,tmp,temp,log,logs,test-results,playwright-report}',
  '.{next,nuxt,svelte-kit,astro,angular,output,vite,parcel-cache,cache,tmp,idea,vscode}',
  '*.{log,tmp,pid,swp,map,o,a,so,dylib,dll,exe,class,lcov}',
];
export const isBuildOutput = picomatch(
  BUILD_OUTPUT.flatMap((name) => [`**/${name}`, `**/${name}/**`]),
  { dot: true },
);

const asGlob = (pattern: string) => (pattern.startsWith('/') ? pattern.slice(1) : `**/${pattern}`).replace(/\/$/, '');

/** The files that the repo's ignore rules cover and that were written after a time, less caches and dependencies. */
export async function ignoredSince(slot: Slot, time: number): Promise<IgnoredFile[]> {
  const isJunk = picomatch([...toolOutputIn(slot), '.git'].map(asGlob), { dot: true });
  const mirrored = new Set(mirroredPaths(slot));
  function written(path: string): string[] {
    if (isJunk(path) || mirrored.has(path) || isEnvFile(slot, path)) return [];
    if (!isFolder(join(slot.path, path))) return changedAfter(slot, path, time) ? [path] : [];
    return readdirSync(join(slot.path, path)).flatMap((name) => written(`${path}/${name}`));
  }
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const roots = splitNul(await slotGit(slot, args));
  // Git also lists a new folder that holds only ignored files, beside what is ignored in it.
  const innermost = roots.filter((root, index) => !(root.endsWith('/') && roots[index + 1]?.startsWith(root)));
  return innermost.flatMap((root) => written(root.replace(/\/$/, '')).map((path) => ({ path, root })));
}
