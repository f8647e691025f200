import { refuseAgents } from '../../engine/answer.ts';
import { mergeRun } from '../../engine/merge.ts';
import { HAS_RESULT, openStore } from '../../engine/store.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { EXIT, KairosError, UsageError } from '../../errors.ts';
import { git } from '../../workspace/git.ts';
import { findRepo } from '../../workspace/repo.ts';
import type { Output } from '../command.ts';
import { withProofContext } from '../proof-report.ts';
import { green, plain, red } from '../style.ts';

export async function merge(_: object, names: string[]): Promise<Output> {
  refuseAgents();
  const repo = await findRepo();
  const store = openStore(repo);
  const into = await git(repo.root, ['branch', '--show-current']);
  if (!into)
    throw new UsageError(
      'You are on no branch, so there is nothing to merge into.',
      'Switch to one first: git switch <branch>',
    );
  const taken =
    names.length > 0
      ? ''
      : await git(repo.root, ['for-each-ref', '--merged=HEAD', '--format=%(refname:short)', 'refs/heads']).catch(
          () => '',
        );
  const unmerged = {
    ...HAS_RESULT,
    test: (run: RunSummary) => HAS_RESULT.test(run) && !taken.split('\n').includes(run.branch ?? ''),
  };
  const runs = await Promise.all(
    names.length > 0 ? names.map((name) => store.find(name)) : [store.find(undefined, unmerged, HAS_RESULT)],
  );

  const merged: { id: string; commit: string }[] = [];
  const left: { id: string; branch: string | null; reason: string }[] = [];
  const lines: string[] = [];
  await withProofContext(repo, async (context) => {
    for (const run of runs) {
      try {
        const { commit, already } = await mergeRun(context, run);
        merged.push({ id: run.id, commit });
        lines.push(
          `${green('✓')} ${run.id} ${already ? 'was already in' : 'is merged into'} ${into}${run.outcome?.result === 'unverified' ? ', unverified' : ''}.`,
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
