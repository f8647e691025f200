import type { Client } from '../http.ts';
import { toMarkdown } from '../text/markdown.ts';
import type { CiCheck, Comments, FailedJob, ListedIssue, Pull } from '../types.ts';
import { idOf, listed } from './shared.ts';

export interface IssueData {
  number: number;
  title: string;
  body: string | null;
  html_url: string;
  labels: { id: number; name: string }[];
  user: { login: string } | null;
  pull_request?: object | null;
}

export interface PullData extends Omit<IssueData, 'labels'> {
  state: string;
  base: { ref: string };
  head: { ref: string; sha: string; repo: { full_name: string } | null };
}

export interface CommentData {
  id: number;
  body: string;
}

/** A commit's status. GitHub has `state`, and Gitea `status`. */
interface Status {
  context: string;
  state?: string;
  status?: string;
  description: string | null;
  target_url: string | null;
}

export async function statusesOn(client: Client, repo: string, commit: string, paging: string) {
  const statuses = await client.all<Status>(`${repo}/commits/${commit}/status?${paging}`, 'statuses');
  return statuses.map(({ context: name, state, status = state, description, target_url }): CiCheck & FailedJob => ({
    name,
    state: status === 'pending' ? 'pending' : status === 'failure' || status === 'error' ? 'failed' : 'passed',
    log: [description, target_url].join('\n'),
  }));
}

/** Gitea gives some lists no Link header. */
export async function numberedPages<T>(client: Client, path: string): Promise<T[]> {
  const items: T[] = [];
  for (let page = 1; ; page++) {
    const more = await client.get<T[] | null>(`${path}?limit=50&page=${page}`);
    if (!more?.length) return items;
    items.push(...more);
  }
}

export const listedIssue = ({ number, title, html_url }: IssueData): ListedIssue => ({
  key: String(number),
  title,
  url: html_url,
});

export const issueText = (issue: IssueData) => ({
  ...listedIssue(issue),
  description: issue.body ?? '',
  labels: issue.labels.map(({ name }) => name),
});

export const pullOf = (pull: PullData): Pull => ({
  number: pull.number,
  url: pull.html_url,
  title: pull.title,
  description: pull.body ?? '',
  isOpen: pull.state === 'open',
  base: pull.base.ref,
  commit: pull.head.sha,
  ref: `refs/pull/${pull.number}/head`,
});

export const headOf = (from: string, branch: string) => `${from.split('/')[0]}:${branch}`;

/** The calls that GitHub and Gitea have in common. `repo` is the project's path in the API. */
export function githubLike(client: Client, repo: string) {
  const about = () => client.get<{ private: boolean; visibility?: string; default_branch: string }>(repo);
  const conversation = (number: string | number): Comments => ({
    list: async () => listed(await client.all<CommentData>(`${repo}/issues/${number}/comments?per_page=100`)),
    create: async (body) => idOf(await client.send('POST', `${repo}/issues/${number}/comments`, { body })),
    update: (id, body) => client.send('PATCH', `${repo}/issues/comments/${id}`, { body }),
  });
  return {
    conversation,
    limit: 60_000,
    render: toMarkdown,
    download: client.download,
    // An internal repo is called private too, and the whole enterprise reads it.
    isPrivate: () => about().then((found) => found.private === true && found.visibility !== 'internal'),
    defaultBranch: async () => (await about()).default_branch,
    comments: async (key: string) => conversation(key),
    describe: (key: string, body: string) => client.send('PATCH', `${repo}/issues/${key}`, { body }),
    readPull: async (number: number) => pullOf(await client.get(`${repo}/pulls/${number}`)),
    describePull: ({ number }: Pull, body: string) => client.send('PATCH', `${repo}/pulls/${number}`, { body }),
  };
}
