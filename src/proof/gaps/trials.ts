import { mkdirSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import { createScratchCommit } from '../../workspace/commits.ts';
import { isFile, placeFile, staysWithin } from '../../workspace/disk.ts';
import type { Worktree } from '../../workspace/types.ts';
import type { Tree } from '../change/trees.ts';
import { observeParts } from '../checks/parts.ts';
import type { Check, CheckRun } from '../checks/run.ts';
import type { ProofContext } from '../types.ts';

const OWN_FOLDER = '.kairos-trial';

/** Probes and mutants would fail the linters that many test commands run first, so those are asked to stand aside. */
function testsOnly(worktree: Worktree): Worktree {
  const env = {
    KAIROS_TESTS_ONLY: '1',
    MAVEN_OPTS: '-Dcheckstyle.skip -Dspotless.check.skip -Dpmd.skip -Drat.skip -Djacoco.skip -XX:TieredStopAtLevel=1',
  };
  return {
    ...worktree,
    run: (command, options) => worktree.run(command, { ...options, env: { ...options?.env, ...env } }),
  };
}

export interface Trial {
  /** Files to write for this run. It is told the folder in which they may leave marks. */
  files: (marks: string) => [path: string, text: string][];
  /** Test files to take away for this run. */
  without: string[];
  timeoutMs: number;
  /** Whether the checkout is prepared again first, since the tests import what that builds. */
  rebuilds?: boolean;
}

export type RunTrial = (trial: Trial) => Promise<CheckRun & { marks: string[]; isPrepared: boolean }>;

/** Lends a checkout that is edited in place for each run of the tests, so that compilers rebuild only what changed. */
export async function withTrials<T>(
  context: ProofContext,
  { check, head, signal }: { check: Check; head: Tree; signal: AbortSignal },
  use: (run: RunTrial) => Promise<T>,
): Promise<T> {
  // A commit of its own, so that nothing built here is kept as a build of the change.
  const commit = await createScratchCommit(context.repo, head.tree, [head.commit], 'Trials for gaps');
  return context.workspace.withClean(commit, (worktree) => {
    const root = worktree.path;
    let count = 0;
    const move = (from: string, to: string) => {
      if (staysWithin(root, from) && staysWithin(root, to) && isFile(join(root, from)))
        renameSync(join(root, from), join(root, to));
    };
    return use(async ({ files, without, timeoutMs, rebuilds }) => {
      const own = join(OWN_FOLDER, String(++count));
      const marks = join(root, own, 'marks');
      if (staysWithin(root, own)) mkdirSync(marks, { recursive: true });
      const written = new Map(files(marks).filter(([path]) => !without.includes(path)));
      const aside = [...written.keys(), ...without].map((path, index) => [path, join(own, String(index))] as const);
      for (const [path, place] of aside) move(path, place);
      for (const [path, text] of written)
        placeFile(root, path, text, head.entries.get(path)?.mode === '100755' ? 0o755 : 0o644);
      try {
        const { preparedBy } = worktree;
        const built = rebuilds && preparedBy ? await worktree.run(preparedBy, { signal }) : undefined;
        const observed = built?.exitCode
          ? built
          : await observeParts(testsOnly(worktree), check.command, { signal, timeoutMs, fresh: true });
        return { ...check, ...observed, marks: listDirectory(marks), isPrepared: preparedBy !== undefined };
      } finally {
        for (const path of written.keys())
          if (staysWithin(root, path)) rmSync(join(root, path), { force: true, recursive: true });
        for (const [path, place] of aside) move(place, path);
        // Build tools go by time, and must see that the file is no longer the one that they built.
        const now = new Date();
        for (const path of written.keys())
          if (staysWithin(root, path) && isFile(join(root, path))) utimesSync(join(root, path), now, now);
      }
    });
  });
}
