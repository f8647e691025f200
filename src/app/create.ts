import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { anchorRun } from '../engine/anchor.ts';
import { refuseAgents } from '../engine/answer.ts';
import { attach, type Material } from '../engine/attachments.ts';
import { JOURNAL_VERSION, type NewEvent } from '../engine/events.ts';
import { serialize } from '../engine/journal.ts';
import { runPaths, runsDirectory } from '../engine/layout.ts';
import type { FlowInput, FlowName } from '../flows/index.ts';
import { hasCode, UsageError } from '../lib/errors.ts';
import type { Repo } from '../lib/repo.ts';
import type { Settings } from '../settings/settings.ts';
import { requireIdentity } from '../workspace/commits.ts';
import { creatableBranch } from '../workspace/branch.ts';
import { git, resolveCommit, tryGit } from '../workspace/git.ts';
import { artifactDirectory } from '../workspace/run-checkout.ts';

interface NewRun<Name extends FlowName> {
  flow: Name;
  input: FlowInput<Name>;
  /** The folder's name, such as `feature_add-json-flag`. A number is added where it is taken. */
  name: string;
  title: string;
  base: string;
  unattended?: boolean;
  budgetUsd?: number;
  material?: Material[];
}

async function branchFor(repo: Repo, settings: Settings, id: string): Promise<string> {
  const template = settings.get('branch');
  const branch = template.replaceAll('{run}', id).replaceAll('{slug}', id.replace(/^[^_]*_/, ''));
  const isDefault = settings.source('branch') === undefined;
  if (
    isDefault ||
    (branch !== template && (await tryGit(repo.root, ['check-ref-format', '--branch', branch])).exitCode === 0)
  ) {
    return creatableBranch(repo, branch);
  }
  throw new UsageError(
    `${settings.source('branch')}: "${template}" does not give each run a valid branch of its own.`,
    'Use {run} or {slug} in it, as in feature/{slug}.',
  );
}

/** Every run is created here: its first journal lines are written under a free name, which is returned. */
export async function createRunRecord<Name extends FlowName>(
  repo: Repo,
  settings: Settings,
  { flow, input, name, title, base, unattended = false, budgetUsd, material = [] }: NewRun<Name>,
): Promise<string> {
  refuseAgents();
  mkdirSync(runsDirectory(repo), { recursive: true });
  for (let number = 1; ; number++) {
    const id = number === 1 ? name : `${name}-${number}`;
    const { folder } = runPaths(repo, id);
    if (existsSync(folder) || existsSync(artifactDirectory(repo, id))) continue;
    const branch = await branchFor(repo, settings, id);
    if (await resolveCommit(repo.root, `refs/heads/${branch}`)) continue;

    const events: NewEvent[] = [
      { type: 'created', version: JOURNAL_VERSION, title, base, branch, unattended },
      { type: 'flow-started', flow, input },
    ];
    if (budgetUsd !== undefined) events.push({ type: 'budget-set', usd: budgetUsd });
    // Renaming a finished folder is atomic, so two processes can't both take the name.
    const draft = mkdtempSync(join(runsDirectory(repo), '.new-'));
    try {
      writeFileSync(join(draft, 'journal.jsonl'), events.map(serialize).join(''));
      renameSync(draft, folder);
    } catch (error) {
      rmSync(draft, { recursive: true });
      if (!hasCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
      continue;
    }
    await anchorRun(repo, id, base, input);
    attach(repo, id, material);
    return id;
  }
}

/** The commit that a run starts from. In a repo with no commit, an empty commit is made for the run's branch. */
export async function baseCommit(repo: Repo, revision?: string): Promise<string> {
  const commit = await resolveCommit(repo.root, revision ?? 'HEAD');
  if (commit) return commit;
  if (revision !== undefined)
    throw new UsageError(
      `--base: "${revision}" is no commit here.`,
      'Name a branch, a tag or a commit: git branch --all',
    );
  if (
    await git(repo.root, ['ls-files', '--cached', '--others', '--exclude-standard', '--', ':!.kairos', ':!.kairos-cfg'])
  ) {
    throw new UsageError(
      'This repo has files but no commit, and agents see only what is committed.',
      'Commit them first: git add -A && git commit -m "Start"',
    );
  }
  await requireIdentity(repo);
  return git(repo.root, ['commit-tree', '-m', 'Start', await git(repo.root, ['mktree'])]);
}
