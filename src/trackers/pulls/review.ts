import { KairosError, UsageError } from '../../lib/errors.ts';
import { suggest } from '../../lib/nearest.ts';
import type { ReviewRow } from '../../contracts/review.ts';
import { placeOf } from '../../engine/rows.ts';
import type { Settings } from '../../settings/settings.ts';
import { git } from '../../workspace/git.ts';
import type { Repo } from '../../lib/repo.ts';
import { openOutbox } from '../posting/outbox.ts';
import { sharesLine } from '../posting/security.ts';
import { type ForgeRemote, homeRemote, projectPath, remotesOf, requireForge, sameProject } from '../remotes.ts';
import { openForge } from '../services/index.ts';
import { forgeSites, locate, unknownSite } from '../sites.ts';
import type { PullAddress } from '../types.ts';
import { fetchBranch, fetchRef, mergeBase, oldLineOf } from './git.ts';

export interface PullReviewInput {
  base: string;
  commit: string;
  description: string;
  pull: PullAddress & { url: string };
}

async function locatePull(
  repo: Repo,
  settings: Settings,
  typed: string,
): Promise<{ remote: ForgeRemote; number: number }> {
  const remotes = await remotesOf(repo);
  const url = URL.parse(typed);
  if (!url) return { remote: requireForge(homeRemote(remotes, settings)), number: Number(typed.slice(1)) };
  const found = locate(await forgeSites(), url);
  if (!found) throw unknownSite(url.host);
  const [, path = '', number] = /^(.+?)(?:\/-)?\/(?:pulls?|merge_requests|pull-requests)\/(\d+)/.exec(found.path) ?? [];
  if (!number) throw new UsageError(`${typed} is not the address of a pull request.`);
  const remote = remotes.find(({ project }) => sameProject(project, { site: found.site.web, path }));
  if (remote) return { remote: requireForge(remote), number: Number(number) };
  throw new UsageError(
    `This repo has no remote for ${path}.`,
    `Run this in a clone of it, or: git remote add upstream ${found.site.web}/${path}.git`,
  );
}

/** Fetches a pull request's commits. The checkout and its branches stay as they are. */
export async function fetchPull(repo: Repo, settings: Settings, typed: string): Promise<PullReviewInput> {
  const { remote, number } = await locatePull(repo, settings, typed);
  const pull = await (await openForge(remote.project, settings)).readPull(number);
  const fork = pull.fork && projectPath(pull.fork);
  const source = fork
    ? (await git(repo.root, ['config', `remote.${remote.name}.url`])).replace(remote.project.path, fork)
    : remote.name;
  const commit = await fetchRef(repo, source, pull.ref);
  const target = await fetchBranch(repo, remote.name, pull.base);
  let base = commit && target && (await mergeBase(repo, commit, target));
  // A shallow clone may end after the pull request left its base.
  for (const depth of [100, 2000, 2 ** 31 - 1]) {
    if (base || !commit || !target || (await git(repo.root, ['rev-parse', '--is-shallow-repository'])) !== 'true')
      break;
    await fetchRef(repo, remote.name, `refs/heads/${pull.base}`, undefined, [`--depth=${depth}`]);
    await fetchRef(repo, source, pull.ref, undefined, [`--depth=${depth}`]);
    base = await mergeBase(repo, commit, target);
  }
  if (!commit || !base) throw new KairosError(`The commits of ${pull.url} or of its base, ${pull.base}, are gone.`);
  return {
    base,
    commit,
    description: `${pull.title}\n\n${pull.description}`.slice(0, 20_000),
    pull: { ...remote.project, number, url: pull.url },
  };
}

/** Puts the findings that a person picked, by id or as `all`, into the outbox. On a public project, `all` omits security findings. */
export async function queueFindings(
  repo: Repo,
  runId: string,
  { pull, base, commit }: PullReviewInput,
  rows: ReviewRow[],
  picks: string,
): Promise<void> {
  const ids = picks
    .toUpperCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const known = [...rows.map(({ id }) => id), 'ALL'];
  const unknown = ids.find((id) => !known.includes(id));
  if (unknown) throw new UsageError(`${runId} has no finding "${unknown}".`, suggest(unknown, known));
  const { site, path, number } = pull;
  const securityRows = rows.filter(({ reviewer, security }) => security || reviewer === 'security-reviewer');
  for (const row of rows.filter(({ id }) => ids.includes(id) || ids.includes('ALL'))) {
    const { id, impact, file, line, description, fix, misplaced } = row;
    const at =
      file && line && !misplaced
        ? { file, line, commit, oldLine: await oldLineOf(repo, base, commit, file, line) }
        : undefined;
    openOutbox(repo, runId).add({
      name: id,
      type: 'comment',
      to: { site, path, number, at },
      text: [`**${impact}**${file ? `, \`${placeOf(row)}\`` : ''}: ${description}`, fix && `**Fix:** ${fix}`]
        .filter(Boolean)
        .join('\n\n'),
      whole: `.kairos/${runId}/`,
      security: ((securityRows.includes(row) || sharesLine(row, securityRows)) && !ids.includes(id)) || undefined,
    });
  }
}
