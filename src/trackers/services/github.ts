import { type Client, type Connection, hasStatus, openClient, TrackerError, unless } from '../http.ts';
import type { Attachment, Comments, FailedJob, Forge } from '../types.ts';
import {
  type CommentData,
  githubLike,
  headOf,
  type IssueData,
  issueText,
  listedIssue,
  type PullData,
  pullOf,
  statusesOn,
} from './github-like.ts';
import { githubWatching } from './github-watching.ts';
import { idOf, listed, memoized, noLog, onLineOr, query } from './shared.ts';

interface ThreadPage {
  pageInfo: { hasNextPage: boolean; endCursor: string };
  nodes: {
    isResolved: boolean;
    path: string;
    line: number | null;
    originalLine: number | null;
    comments: { nodes: ThreadComment[] };
  }[];
}

interface ThreadComment {
  fullDatabaseId: string;
  state: string;
  body: string;
  author: { __typename: string; login: string } | null;
}

interface CheckRun {
  id: number;
  name: string;
  conclusion: string | null;
  app: { slug: string } | null;
  output?: { title: string | null; summary: string | null; text: string | null };
}

// Only GraphQL says whether a thread is resolved.
const THREADS = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { isResolved path line originalLine
      comments(first: 100) { nodes { fullDatabaseId state body author { __typename login } } } }
  } } }
}`;

/** Uploads, from the rendered description: there, a private project's images have signed addresses. */
function uploadsIn(html: string, web: string): Attachment[] {
  const { origin, hostname } = new URL(web);
  const links = [...html.matchAll(/<(?:img|a)\s(?:[^<>]*\s)?(?:src|href)="([^"]+)"/g)];
  return links.flatMap(([, link = '']) => {
    const url = URL.parse(link.replaceAll('&amp;', '&'));
    const isUpload =
      url?.origin === origin
        ? /^\/(user-attachments|storage\/user|[^/]+\/[^/]+\/(assets|files))\//.test(url.pathname)
        : url?.protocol === 'https:' &&
          [
            `media.${hostname}`,
            'user-images.githubusercontent.com',
            'private-user-images.githubusercontent.com',
          ].includes(url.host);
    return url && isUpload ? { name: url.pathname.replace(/.*\//, ''), url: url.href } : [];
  });
}

export function github(connection: Connection, path: string): Forge {
  const { api, web } = connection.site;
  const headers = { accept: 'application/vnd.github.full+json', 'x-github-api-version': '2022-11-28' };
  const client = openClient(connection, headers);
  const polled = openClient(connection, { ...headers, accept: 'application/vnd.github+json' }, connection.answers);
  const repo = `repos/${path}`;
  const { conversation, ...common } = githubLike(client, repo);

  // `author_association` can't tell: MEMBER and COLLABORATOR include people who may only read.
  const canPush = memoized(async (login: string | undefined) => {
    if (login === undefined) return false;
    if (connection.isListed(login)) return true;
    const address = `${repo}/collaborators/${encodeURIComponent(login)}/permission`;
    const rights = await client.getIfAllowed<{ permission: string }>(address);
    return rights?.permission === 'admin' || rights?.permission === 'write';
  });

  async function graphql<T>(document: string, variables: object): Promise<T> {
    const { data, errors } = await client.send<{ data?: T; errors?: { message: string }[] }>(
      'POST',
      `${api.replace(/\/v3$/, '')}/graphql`,
      { query: document, variables },
    );
    if (data && !errors) return data;
    throw new TrackerError(`GitHub refuses a GraphQL request: ${errors?.[0]?.message}`, undefined, 400);
  }

  async function threadPage(number: number, after: string | undefined): Promise<ThreadPage> {
    const [owner, name] = path.split('/');
    type Data = { repository: { pullRequest: { reviewThreads: ThreadPage } } };
    return (await graphql<Data>(THREADS, { owner, name, number, after })).repository.pullRequest.reviewThreads;
  }

  async function actionsJobs(from: Client, commit: string): Promise<CheckRun[]> {
    const runs = await from.all<{ id: number }>(
      `${repo}/actions/runs?head_sha=${commit}&per_page=100`,
      'workflow_runs',
    );
    const jobsOf = ({ id }: { id: number }) =>
      from.all<CheckRun>(`${repo}/actions/runs/${id}/jobs?per_page=100`, 'jobs');
    return (await Promise.all(runs.map(jobsOf))).flat().map((job) => ({ ...job, app: { slug: 'github-actions' } }));
  }

  let lacksCheckRights = false;
  /** A fine-grained token can't be given the right to read checks, but may read Actions. */
  async function checksOn(from: Client, commit: string): Promise<CheckRun[]> {
    const checks = lacksCheckRights
      ? undefined
      : await from.all<CheckRun>(`${repo}/commits/${commit}/check-runs?per_page=100`, 'check_runs').catch(unless(403));
    lacksCheckRights = !checks;
    return checks ?? actionsJobs(from, commit);
  }

  async function failedCheck({ id, name, app, output }: CheckRun): Promise<FailedJob> {
    if (app?.slug !== 'github-actions') return { name, log: [output?.title, output?.summary, output?.text].join('\n') };
    const log = await client.tail(`${repo}/actions/jobs/${id}/logs`).catch(noLog);
    // The job's clean-up follows its last error, and every line starts with a time.
    const lines = log.split('\n').map((line) => line.replace(/^\d{4}-\S+Z /, ''));
    return {
      name,
      log: lines.slice(0, lines.findLastIndex((line) => line.startsWith('##[error]')) + 1 || undefined).join('\n'),
    };
  }

  return {
    ...common,
    watching: githubWatching({ client, polled, repo, canPush, graphql, checkRuns: checksOn }),
    async readIssue(key) {
      const [issue, parent] = await Promise.all([
        client.get<IssueData & { body_html?: string }>(`${repo}/issues/${key}`),
        client.get<IssueData>(`${repo}/issues/${key}/parent`).catch(unless(301, 401, 403, 404, 410)),
      ]);
      if (issue.pull_request) return undefined;
      const parentPath = parent && new URL(parent.html_url).pathname.split('/').slice(-4, -2).join('/');
      return {
        ...issueText(issue),
        attachments: uploadsIn(issue.body_html ?? '', web),
        parent: parentPath
          ? { site: web, path: parentPath, key: String(parent.number), title: parent.title }
          : undefined,
        canPush: await canPush(issue.user?.login),
      };
    },
    async openIssues(label) {
      const filter = query({ state: 'open', labels: label, direction: 'asc', per_page: 100 });
      return (await client.all<IssueData>(`${repo}/issues?${filter}`))
        .filter((issue) => !issue.pull_request)
        .map(listedIssue);
    },
    async relabel(key, add, remove) {
      if (add.length > 0) await client.send('POST', `${repo}/issues/${key}/labels`, { labels: add });
      for (const label of remove)
        await client.send('DELETE', `${repo}/issues/${key}/labels/${encodeURIComponent(label)}`).catch(unless(404));
    },
    async findOpenPull(from, branch) {
      const [pull] = await client.get<PullData[]>(
        `${repo}/pulls?${query({ state: 'open', head: headOf(from, branch) })}`,
      );
      return pull && pullOf(pull);
    },
    async openDraft({ title, description, from, branch, base }) {
      // The owner's name alone is ambiguous for a fork in the same organisation.
      const fork = from === path ? {} : { head_repo: from };
      const pull = { title, body: description, head: headOf(from, branch), base, ...fork };
      const opened = client.send<PullData>('POST', `${repo}/pulls`, { ...pull, draft: true }).catch((error) => {
        // Some plans and servers have no drafts.
        if (!hasStatus(error, 422) || !/draft/i.test(error.message)) throw error;
        return client.send<PullData>('POST', `${repo}/pulls`, { ...pull, title: `Draft: ${title}` });
      });
      return pullOf(await opened);
    },
    async unresolvedThreads({ number }) {
      const pages = [await threadPage(number, undefined)];
      while (pages.at(-1)?.pageInfo.hasNextPage) pages.push(await threadPage(number, pages.at(-1)?.pageInfo.endCursor));
      const threads = pages
        .flatMap(({ nodes }) => nodes)
        // The token's owner also gets the review that they have not submitted yet.
        .map((thread) => ({ ...thread, nodes: thread.comments.nodes.filter(({ state }) => state !== 'PENDING') }))
        .filter(({ isResolved, nodes }) => !isResolved && nodes.length > 0);
      const commentOf = async ({ author, body }: ThreadComment) => ({
        author: author?.login ?? 'ghost',
        body,
        // GraphQL leaves `[bot]` off an app's login, which may then be that of a person.
        canPush: await canPush(author?.__typename === 'Bot' ? `${author.login}[bot]` : author?.login),
      });
      return Promise.all(
        threads.map(async ({ path: file, line, originalLine, nodes }) => ({
          id: nodes[0]?.fullDatabaseId ?? '',
          file,
          line: line ?? originalLine ?? undefined,
          comments: await Promise.all(nodes.map(commentOf)),
        })),
      );
    },
    async failedJobs({ commit }) {
      const [checks, statuses] = await Promise.all([
        checksOn(client, commit),
        statusesOn(client, repo, commit, 'per_page=100'),
      ]);
      const failed = checks.filter(({ conclusion }) => conclusion === 'failure' || conclusion === 'timed_out');
      return [...(await Promise.all(failed.map(failedCheck))), ...statuses.filter(({ state }) => state === 'failed')];
    },
    pullComments({ number, thread, at }) {
      const comments = `${repo}/pulls/${number}/comments`;
      const inReview = (where: string, place: object): Comments => ({
        list: async () => listed(await client.all<CommentData>(`${comments}?per_page=100`)),
        create: async (body) => idOf(await client.send('POST', where, { body, ...place })),
      });
      if (thread) return inReview(`${comments}/${thread}/replies`, {});
      if (!at) return conversation(number);
      return onLineOr(
        conversation(number),
        inReview(comments, { commit_id: at.commit, path: at.file, line: at.line, side: 'RIGHT' }),
      );
    },
  };
}
