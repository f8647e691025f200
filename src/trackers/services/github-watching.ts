import { once } from '../../lib/once.ts';
import { digest } from '../../workspace/names.ts';
import { type Client, unless } from '../http.ts';
import { type Account, type CiCheck, type Note, numberOf, type Watching } from '../types.ts';
import { numberedPages, type PullData, pullOf, statusesOn } from './github-like.ts';
import { query } from './shared.ts';

interface User {
  login: string;
  id: number;
  type?: string;
}

interface Dated {
  id: number;
  created_at: string;
  updated_at: string;
}

type Listed = Dated & { number: number; comments: number; labels: { name: string }[]; pull_request?: object | null };
type CanPush = (login: string) => Promise<boolean>;

const accountOf = (user: User | null): Account => ({ name: user?.login ?? 'ghost', id: user?.id, type: user?.type });

/** What GitHub and Gitea answer alike. `polled` is for the requests that every pass repeats. */
function common(
  client: Client,
  polled: Client,
  repo: string,
  canPush: CanPush,
  paging: Record<string, string | number>,
) {
  return {
    async labelledIssues(label: string) {
      const issues = await polled.all<Listed>(`${repo}/issues?${query({ state: 'open', labels: label, ...paging })}`);
      // Gitea drops a filter on a label that does not exist, and lists every issue.
      return issues
        .filter(({ labels, pull_request }) => !pull_request && labels.some(({ name }) => sameLabel(name, label)))
        .map(({ number, updated_at, comments }) => ({ key: String(number), version: `${updated_at} ${comments}` }));
    },
    async notes(topic): Promise<Note[]> {
      type Comment = Dated & { body: string | null; html_url: string; user: User | null };
      const comments = await client.all<Comment>(`${repo}/issues/${numberOf(topic)}/comments?per_page=100`);
      return comments.map(({ id, body, html_url: url, user, created_at, updated_at }) => ({
        id,
        url,
        body: body ?? '',
        by: accountOf(user),
        createdAt: Date.parse(created_at),
        updatedAt: Date.parse(updated_at),
        isEdited: created_at !== updated_at,
      }));
    },
    myself: once(async () => (await polled.get<User>('user').catch(unless(403)))?.login),
    canPush: ({ name }: Account) => canPush(name),
    async openPulls() {
      const pulls = await polled.all<PullData & { draft?: boolean }>(
        `${repo}/pulls?${query({ state: 'open', ...paging })}`,
      );
      return pulls.map((pull) => ({ ...pullOf(pull), isDraft: pull.draft === true || DRAFT_TITLE.test(pull.title) }));
    },
  } satisfies Partial<Watching>;
}

const sameLabel = (a: string | undefined, b: string) => a?.toLowerCase() === b.toLowerCase();
const DRAFT_TITLE = /^(?:Draft|WIP): */i;

const STATES: Record<string, CiCheck['state']> = {
  failure: 'failed',
  timed_out: 'failed',
  success: 'passed',
  neutral: 'passed',
  skipped: 'passed',
};

const EDITED = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) { lastEditedAt } }
}`;
const READY = `mutation($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId } }`;

export interface GitHubParts {
  client: Client;
  polled: Client;
  repo: string;
  canPush: CanPush;
  graphql: <T>(query: string, variables: object) => Promise<T>;
  checkRuns: (client: Client, commit: string) => Promise<{ name: string; conclusion: string | null }[]>;
}

export function githubWatching({ client, polled, repo, canPush, graphql, checkRuns }: GitHubParts): Watching {
  type Event = Dated & { event: string; actor: User | null; label?: { name: string } };
  const events = (number: string | number) => client.all<Event>(`${repo}/issues/${number}/events?per_page=100`);
  const [, owner, name] = repo.split('/');
  return {
    // With the last change first, any change alters the first page, and so its ETag.
    ...common(client, polled, repo, canPush, { sort: 'updated', direction: 'desc', per_page: 100 }),
    async labelling(topic, label) {
      const last = (await events(numberOf(topic))).findLast(
        (each) => each.event === 'labeled' && sameLabel(each.label?.name, label),
      );
      return last && { id: String(last.id), by: accountOf(last.actor), at: Date.parse(last.created_at) };
    },
    async editedSince(key, at) {
      type Edited = { repository: { issue: { lastEditedAt: string | null } } };
      const { lastEditedAt } = (await graphql<Edited>(EDITED, { owner, name, number: Number(key) })).repository.issue;
      const renames = (await events(key))
        .filter(({ event }) => event === 'renamed')
        .map(({ created_at }) => created_at);
      return [lastEditedAt, ...renames].some((time) => time && Date.parse(time) >= at);
    },
    isBot: async ({ type }) => type !== 'User',
    async checks(commit) {
      const runs = await checkRuns(polled, commit);
      const statuses = await statusesOn(polled, repo, commit, 'per_page=100');
      const stateOf = (conclusion: string | null) =>
        conclusion === null ? 'pending' : (STATES[conclusion] ?? 'stalled');
      return [...runs.map(({ name, conclusion }) => ({ name, state: stateOf(conclusion) })), ...statuses];
    },
    reviewVersion: async ({ number }) =>
      digest(
        (
          await polled.get<(Dated & { body: string })[]>(
            `${repo}/pulls/${number}/comments?sort=updated&direction=desc&per_page=100`,
          )
        ).map(({ id, updated_at, body }) => [id, updated_at, body]),
      ),
    async markReady({ number, title }) {
      const { node_id: id, draft } = await client.get<{ node_id: string; draft: boolean }>(`${repo}/pulls/${number}`);
      if (draft) await graphql(READY, { id });
      else await client.send('PATCH', `${repo}/pulls/${number}`, { title: title.replace(DRAFT_TITLE, '') });
    },
  };
}

export function giteaWatching(client: Client, repo: string, canPush: CanPush): Watching {
  type Event = Dated & { type: string; body: string; user: User | null; label?: { name: string } | null };
  const timeline = (number: string | number) => numberedPages<Event>(client, `${repo}/issues/${number}/timeline`);
  return {
    ...common(client, client, repo, canPush, { type: 'issues', limit: 50 }),
    async labelling(topic, label) {
      const isAdded = (each: Event) => each.type === 'label' && each.body === '1' && sameLabel(each.label?.name, label);
      const last = (await timeline(numberOf(topic))).findLast(isAdded);
      return last && { id: String(last.id), by: accountOf(last.user), at: Date.parse(last.created_at) };
    },
    // Gitea does not report an edit of the description, so any later change to the issue counts as one.
    editedSince: async (key, at) => Date.parse((await client.get<Dated>(`${repo}/issues/${key}`)).updated_at) > at,
    // Gitea marks no account as a bot. Its own have ids below zero.
    isBot: async ({ id = -1, name }) => id < 0 || /[-_]bot$/i.test(name),
    checks: (commit) => statusesOn(client, repo, commit, 'limit=50'),
    markReady: ({ number, title }) =>
      client.send('PATCH', `${repo}/pulls/${number}`, { title: title.replace(DRAFT_TITLE, '') }),
  };
}
