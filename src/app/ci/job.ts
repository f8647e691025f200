import { KairosError } from '../../lib/errors.ts';
import { readText } from '../../lib/files.ts';
import type { Repo } from '../../lib/repo.ts';
import { loadSettings } from '../../settings/settings.ts';
import { resolveCommit, tryGit } from '../../workspace/git.ts';

/** The parts of a GitHub Actions event that say what changed. */
interface GitHubEvent {
  action?: string;
  before?: string;
  ref?: string;
  label?: { name: string };
  sender?: { login: string; type?: string };
  repository?: { default_branch?: string; private?: boolean };
  pull_request?: { base: { sha?: string; ref?: string }; head?: { sha?: string } };
  merge_group?: { base_sha: string };
}

export type CiJob = { service: 'github'; event: GitHubEvent } | { service: 'gitlab' };

/** The CI job that this command is a step of, if any. */
export function currentJob(): CiJob | undefined {
  const { GITHUB_ACTIONS, GITHUB_EVENT_PATH: path, GITLAB_CI } = process.env;
  if (GITHUB_ACTIONS === 'true') return { service: 'github', event: JSON.parse((path && readText(path)) || '{}') };
  return GITLAB_CI === 'true' ? { service: 'gitlab' } : undefined;
}

/** A commit or a branch that the job's change goes on top of. */
function targetOf(job: CiJob): { commit?: string; branch?: string } {
  const { env } = process;
  // The first push of a branch has a "before" of all zeros.
  const pushedOver = (commit = '') => (/[^0]/.test(commit) ? { commit } : {});
  if (job.service === 'gitlab') {
    const commit = env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA || env.CI_MERGE_REQUEST_DIFF_BASE_SHA;
    if (commit) return { commit };
    return env.CI_COMMIT_BRANCH === env.CI_DEFAULT_BRANCH
      ? pushedOver(env.CI_COMMIT_BEFORE_SHA)
      : { branch: env.CI_DEFAULT_BRANCH };
  }
  const { pull_request: pull, merge_group: group, ref, before, repository } = job.event;
  if (pull) return { commit: pull.base.sha, branch: pull.base.ref };
  if (group) return { commit: group.base_sha };
  const branch = repository?.default_branch;
  return ref === `refs/heads/${branch}` ? pushedOver(before) : { branch: env.GITHUB_BASE_REF || branch };
}

/** GitHub checks out a pull request merged into its base. The first parent is newer than the base that the event names. */
async function baseOfMerge(repo: Repo, job: CiJob): Promise<string | undefined> {
  const head = job.service === 'github' && job.event.pull_request?.head?.sha;
  return head && (await resolveCommit(repo.root, 'HEAD^2')) === head ? resolveCommit(repo.root, 'HEAD^1') : undefined;
}

/** What a CI job's change is to be compared with. It fetches the history that a shallow checkout lacks. */
export async function baseInCi(repo: Repo, job: CiJob): Promise<string | undefined> {
  const merged = await baseOfMerge(repo, job);
  if (merged) return merged;
  const { commit, branch } = targetOf(job);
  const wanted = commit ?? (branch && `refs/remotes/origin/${branch}`);
  if (!wanted) return undefined;
  const fetch = (...args: string[]) =>
    tryGit(repo.root, ['fetch', '--quiet', '--no-tags', ...args], { env: { GIT_TERMINAL_PROMPT: '0' } });
  const isShallow = async () =>
    (await tryGit(repo.root, ['rev-parse', '--is-shallow-repository'])).stdout.includes('true');
  if (await isShallow()) await fetch('--unshallow', 'origin', (await resolveCommit(repo.root, 'HEAD')) ?? 'HEAD');
  if (!(await resolveCommit(repo.root, wanted)))
    await fetch('--', 'origin', commit ?? `+refs/heads/${branch}:${wanted}`);
  // If a fetch has failed, the caller's own search for the base explains what is missing.
  return (await baseOfMerge(repo, job)) ?? wanted;
}

/** Whether a maintainer has accepted changed test expectations, by a label on this very commit. `note` says why, or why not. */
export async function acceptanceInCi(
  repo: Repo,
  job: CiJob,
  label: string,
): Promise<{ isAccepted: boolean; note: string } | undefined> {
  const { CI_MERGE_REQUEST_IID: number, CI_MERGE_REQUEST_LABELS: labels = '' } = process.env;
  const event = job.service === 'github' ? job.event : undefined;
  // On GitHub only the job that the label itself starts counts, since its commit is the one that was labelled.
  const isLabelled = event
    ? event.pull_request && event.action === 'labeled' && event.label?.name === label
    : labels.split(',').includes(label);
  if (!isLabelled) return undefined;
  const refused = (why: string) => ({ isAccepted: false, note: `The label "${label}" does not count: ${why}` });
  try {
    const [{ homeRemote, remotesOf, requireForge }, { openForge }] = await Promise.all([
      import('../../trackers/remotes.ts'),
      import('../../trackers/services/index.ts'),
    ]);
    const settings = loadSettings(repo);
    const { watching } = await openForge(requireForge(homeRemote(await remotesOf(repo), settings)).project, settings);
    const labelling = event ? undefined : await watching?.labelling({ number: Number(number) }, label);
    const by = event?.sender ? { name: event.sender.login, type: event.sender.type } : labelling?.by;
    if (!by || !watching) return refused('it is not known who put it on.');
    if ((await watching.isBot(by)) || !(await watching.canPush(by)))
      return refused(`${by.name} is a bot, or can't push to this project.`);
    if (labelling && !(labelling.at > ((await watching.pushedAt?.(Number(number))) ?? Infinity)))
      return refused('commits were pushed after it. Take it off, and put it on again.');
    return { isAccepted: true, note: `${by.name} accepted changes to what tests expect, with the label "${label}".` };
  } catch (error) {
    if (error instanceof KairosError) return refused([error.message, error.hint].filter(Boolean).join(' '));
    throw error;
  }
}
