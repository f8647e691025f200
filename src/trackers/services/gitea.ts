import { once } from '../../lib/once.ts';
import { type Client, type Connection, hasStatus, openClient } from '../http.ts';
import type { Comments, Forge, Thread } from '../types.ts';
import {
  type CommentData,
  githubLike,
  headOf,
  type IssueData,
  issueText,
  listedIssue,
  numberedPages,
  type PullData,
  pullOf,
  statusesOn,
} from './github-like.ts';
import { giteaWatching } from './github-watching.ts';
import { idOf, listed, memoized, query } from './shared.ts';

interface ReviewComment extends CommentData {
  path: string;
  /** The line in the new file, or 0 for one that only the old file has. */
  position: number;
  original_position: number;
  user: { login: string } | null;
  resolver: object | null;
}

/** Gitea has no id for a thread: it is all the comments on one line. */
const threadOf = ({ path, position, original_position }: ReviewComment) =>
  JSON.stringify({ path, new_position: position, old_position: original_position });

interface Team {
  id: number;
  permission: string;
  units_map?: Record<string, string>;
}

const allowsPush = (permission: string | undefined) => ['write', 'admin', 'owner'].includes(permission ?? '');

/**
 * No one call says who can push. Only an admin may ask for another user's permission, which leaves out what a team
 * grants for code alone. An organisation's assignees include teams that may only read.
 */
function pushRights({ isListed }: Connection, client: Client, repo: string) {
  const ask = client.getIfAllowed;
  const assignees = once(() => ask<{ login: string }[]>(`${repo}/assignees`));
  /** Undefined for a repo that a person owns. */
  const teams = once(() =>
    ask<Team[]>(`${repo}/teams`).then(
      (found) => found ?? [],
      (error) => (hasStatus(error, 405) ? undefined : Promise.reject(error)),
    ),
  );
  return memoized(async (login: string | undefined): Promise<boolean> => {
    if (login === undefined) return false;
    if (isListed(login)) return true;
    if (!(await assignees())?.some((user) => user.login === login)) return false;
    const granted = await teams();
    if (!granted) return true;
    const name = encodeURIComponent(login);
    const own = await ask<{ permission: string }>(`${repo}/collaborators/${name}/permission`);
    if (own?.permission === 'admin' || own?.permission === 'owner') return true;
    const isIn = async ({ id }: Team) => Boolean(await ask(`teams/${id}/members/${name}`));
    const theirs = (await Promise.all(granted.map(async (team) => ((await isIn(team)) ? team : [])))).flat();
    if (theirs.some(({ units_map, permission }) => allowsPush(units_map?.['repo.code'] ?? permission))) return true;
    return own?.permission === 'write';
  });
}

export function gitea(connection: Connection, path: string): Forge {
  const client = openClient(connection);
  const repo = `repos/${path}`;
  const { conversation, ...common } = githubLike(client, repo);

  const canPush = pushRights(connection, client, repo);

  async function reviewComments(number: number): Promise<ReviewComment[]> {
    const reviews = `${repo}/pulls/${number}/reviews`;
    const found = await numberedPages<{ id: number; state: string; comments_count: number }>(client, reviews);
    const submitted = found.filter(({ state, comments_count }) => state !== 'PENDING' && comments_count > 0);
    const lists = await Promise.all(
      submitted.map(({ id }) => client.get<ReviewComment[]>(`${reviews}/${id}/comments`)),
    );
    return lists.flat().sort((a, b) => a.id - b.id);
  }

  return {
    ...common,
    watching: giteaWatching(client, repo, canPush),
    async readIssue(key) {
      const issue = await client.get<IssueData & { assets?: { name: string; browser_download_url: string }[] }>(
        `${repo}/issues/${key}`,
      );
      if (issue.pull_request) return undefined;
      const attachments = (issue.assets ?? []).map(({ name, browser_download_url: url }) => ({ name, url }));
      return { ...issueText(issue), attachments, canPush: await canPush(issue.user?.login) };
    },
    async openIssues(label) {
      const issues = await client.all<IssueData>(
        `${repo}/issues?${query({ state: 'open', type: 'issues', labels: label, limit: 50 })}`,
      );
      // Gitea drops a filter on a label that does not exist, and lists every issue.
      return issues
        .filter(({ labels }) => labels.some(({ name }) => name === label))
        .map(listedIssue)
        .reverse();
    },
    async relabel(key, add, remove) {
      type Label = IssueData['labels'][number];
      const known = await client.all<Label>(`${repo}/labels?limit=50`);
      const labels = `${repo}/issues/${key}/labels`;
      for (const name of add) {
        const { id } =
          known.find((label) => label.name === name) ??
          (await client.send<Label>('POST', `${repo}/labels`, { name, color: '#ededed' }));
        await client.send('POST', labels, { labels: [id] });
      }
      for (const { id, name } of await client.get<Label[]>(labels))
        if (remove.includes(name)) await client.send('DELETE', `${labels}/${id}`);
    },
    async findOpenPull(from, branch) {
      const pulls = await client.all<PullData>(`${repo}/pulls?state=open&limit=50`);
      const pull = pulls.find(
        ({ head }) => head.ref === branch && head.repo?.full_name.toLowerCase() === from.toLowerCase(),
      );
      return pull && pullOf(pull);
    },
    async openDraft({ title, description, from, branch, base }) {
      const head = from === path ? branch : headOf(from, branch);
      return pullOf(
        await client.send('POST', `${repo}/pulls`, { title: `WIP: ${title}`, body: description, head, base }),
      );
    },
    async unresolvedThreads({ number }) {
      const threads = new Map<string, Thread & { resolved: boolean }>();
      for (const comment of await reviewComments(number)) {
        const id = threadOf(comment);
        const thread = threads.get(id) ?? {
          id,
          file: comment.path,
          line: comment.position || comment.original_position,
          resolved: comment.resolver !== null,
          comments: [],
        };
        thread.comments.push({
          author: comment.user?.login ?? 'ghost',
          body: comment.body,
          canPush: await canPush(comment.user?.login),
        });
        threads.set(id, thread);
      }
      return [...threads.values()].filter(({ resolved }) => !resolved);
    },
    failedJobs: async ({ commit }) =>
      (await statusesOn(client, repo, commit, 'limit=50')).filter(({ state }) => state === 'failed'),
    pullComments({ number, thread, at }): Comments {
      const place = thread ? JSON.parse(thread) : at && { path: at.file, new_position: at.line };
      if (!place) return conversation(number);
      const review = (body: string) => ({ event: 'COMMENT', commit_id: at?.commit, comments: [{ ...place, body }] });
      return {
        list: async () => listed(await reviewComments(number)),
        create: async (body) => idOf(await client.send('POST', `${repo}/pulls/${number}/reviews`, review(body))),
      };
    },
  };
}
