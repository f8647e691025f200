import { refuseAgents } from '../../engine/answer.ts';
import { isMerged, mergeRun } from '../../app/merge.ts';
import { HAS_RESULT, openSyncedStore } from '../../app/store.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { EXIT, KairosError, UsageError } from '../../lib/errors.ts';
import { listSome, plural } from '../../lib/format.ts';
import { git } from '../../workspace/git.ts';
import { findRepo } from '../../workspace/repo.ts';
import type { Output } from '../../app/text/output.ts';
import { withProofContext } from '../proof-report.ts';
import { green, plain, red } from '../../lib/style.ts';

export async function merge(_: object, names: string[]): Promise<Output> {
  refuseAgents();
  const repo = await findRepo();
  const store = openSyncedStore(repo);
  const into = await git(repo.root, ['branch', '--show-current']);
  if (!into)
    throw new UsageError(
      'You are on no branch, so there is nothing to merge into.',
      'Switch to one first: git switch <branch>',
    );
  const results = names.length > 0 ? [] : (await store.list()).filter(HAS_RESULT.test);
  const open = new Set<string>();
  for (const run of results) if (!(await isMerged(repo, run))) open.add(run.id);
  const unmerged = { ...HAS_RESULT, test: ({ id }: RunSummary) => open.has(id) };
  const runs = await Promise.all(
    names.length > 0 ? names.map((name) => store.find(name)) : [store.find(undefined, unmerged, HAS_RESULT)],
  );

  const merged: { id: string; commit: string; leftOut: string[] }[] = [];
  const left: { id: string; branch: string | null; reason: string }[] = [];
  const lines: string[] = [];
  await withProofContext(repo, async (context) => {
    for (const run of runs) {
      try {
        const { commit, already, leftOut } = await mergeRun(context, run);
        merged.push({ id: run.id, commit, leftOut });
        lines.push(
          `${green('✓')} ${run.id} ${already ? 'was already in' : 'is merged into'} ${into}${run.outcome?.result === 'unverified' ? ', unverified' : ''}.`,
        );
        if (leftOut.length > 0 && !already)
          lines.push(
            plain(
              `  Only its own change was taken. Left out: ${plural(leftOut.length, 'commit')} from before it that ${into} lacks (${listSome(leftOut)}).`,
            ),
          );
      } catch (error) {
        if (!(error instanceof KairosError) || (runs.length === 1 && error instanceof UsageError)) throw error;
        left.push({ id: run.id, branch: run.branch, reason: error.message });
        lines.push(
          `${red('✗')} ${run.id} is left on ${run.branch}. ${plain([error.message, error.hint].filter(Boolean).join('\n'))}`,
        );
      }
    }
  });
  return { json: { into, merged, left }, text: lines.join('\n'), exitCode: left.length > 0 ? EXIT.failed : EXIT.ok };
}
