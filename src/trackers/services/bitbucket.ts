import { once } from '../../lib/once.ts';
import { type Connection, hasStatus, openClient, TrackerError, unless } from '../http.ts';
import { toMarkdown } from '../text/markdown.ts';
import type { Comments, FailedJob, Forge, ListedIssue, Pull, Thread } from '../types.ts';
import { idOf, noLog, query } from './shared.ts';

interface User {
  uuid: string;
  account_id?: string;
  display_name: string;
}

interface IssueData {
  id: number;
  title: string;
  content?: { raw: string | null };
  reporter: User | null;
  kind?: string;
  component?: { name: string } | null;
  links: { html: { href: string } };
}

interface PullData extends Pick<IssueData, 'id' | 'title' | 'links'> {
  description: string | null;
  state: string;
  reviewers?: User[];
  draft?: boolean;
  close_source_branch?: boolean;
  source: { branch: { name: string }; commit: { hash: string }; repository: { full_name: string } | null };
  destination: { branch: { name: string } };
}

interface CommentData {
  id: number;
  content: { raw: string | null };
  user: User | null;
  parent?: { id: number };
  inline?: { path: string; to: number | null; from: number | null };
  resolution?: object | null;
  deleted?: boolean;
  pending?: boolean;
}

interface Status {
  state: string;
  name: string;
  description: string;
  url: string;
}

const listedIssue = ({ id, title, links }: IssueData): ListedIssue => ({
  key: String(id),
  title,
  url: links.html.href,
});

function explainMissingIssues(error: unknown): never {
  if (!hasStatus(error, 404, 410)) throw error;
  const hint = 'Bitbucket Cloud removed its issue tracker in August 2026. Give the Jira key, or the request in words.';
  throw new TrackerError(error.message, hint, error.status);
}

export function bitbucket(connection: Connection, path: string): Forge {
  const client = openClient(connection);
  const repo = `repositories/${path}`;
  const all = <T>(list: string) => client.all<T>(list, 'values');
  const about = () => client.get<{ is_private: boolean; mainbranch: { name: string } }>(repo);
  // Bitbucket gives this list only to the repo's admins.
  const rights = once(() =>
    all<{ permission: string; user: User }>(
      `workspaces/${path.replace('/', '/permissions/repositories/')}?pagelen=100`,
    ).catch(unless(401, 403, 404)),
  );
  const myself = once(() => client.getIfAllowed<User>('user'));
  async function canPush(author: User | null): Promise<boolean> {
    if (!author) return false;
    if (connection.isListed(author.uuid, author.account_id)) return true;
    const permission = (await rights())?.find(({ user }) => user.uuid === author.uuid)?.permission;
    if (permission) return permission === 'write' || permission === 'admin';
    return author.uuid === (await myself())?.uuid;
  }
  const isFrom = ({ source }: PullData, project: string) =>
    source.repository?.full_name.toLowerCase() === project.toLowerCase();

  const pullOf = (pull: PullData): Pull => ({
    number: pull.id,
    url: pull.links.html.href,
    title: pull.title,
    description: pull.description ?? '',
    isOpen: pull.state === 'OPEN',
    base: pull.destination.branch.name,
    commit: pull.source.commit.hash,
    ref: `refs/heads/${pull.source.branch.name}`,
    fork: isFrom(pull, path) ? undefined : pull.source.repository?.full_name,
  });

  // The spec asks for a `type` in each body. The service refuses a comment that has one.
  const commentsOf = (parent: string, place = {}): Comments => ({
    list: async () =>
      (await all<CommentData>(`${parent}/comments?pagelen=100`)).map((comment) => ({
        id: idOf(comment),
        body: comment.content.raw ?? '',
      })),
    create: async (raw) => idOf(await client.send('POST', `${parent}/comments`, { content: { raw }, ...place })),
    update: (id, raw) => client.send('PUT', `${parent}/comments/${id}`, { content: { raw } }),
  });

  async function failedSteps({ name, description, url }: Status): Promise<FailedJob[]> {
    const build = /\/results\/(\d+)/.exec(url)?.[1];
    type PipelineStep = { uuid: string; name?: string; state: { result?: { name: string } } };
    const steps = build ? await all<PipelineStep>(`${repo}/pipelines/${build}/steps`).catch(unless(403, 404)) : [];
    const failed = (steps ?? []).filter(({ state }) => state.result?.name === 'FAILED');
    if (failed.length === 0) return [{ name, log: `${description}\n${url}` }];
    const logOf = ({ uuid }: PipelineStep) =>
      client.tail(`${repo}/pipelines/${build}/steps/${encodeURIComponent(uuid)}/log`).catch(noLog);
    return Promise.all(failed.map(async (step) => ({ name: step.name ?? name, log: await logOf(step) })));
  }

  return {
    limit: 30_000,
    render: toMarkdown,
    download: client.download,
    async readIssue(key) {
      const issue = await client.get<IssueData>(`${repo}/issues/${key}`).catch(explainMissingIssues);
      const files = `${repo}/issues/${key}/attachments`;
      const [attached, authorCanPush] = await Promise.all([
        all<{ name: string }>(files).catch(unless(403, 404)),
        canPush(issue.reporter),
      ]);
      return {
        ...listedIssue(issue),
        description: issue.content?.raw ?? '',
        labels: [issue.kind, issue.component?.name].filter((label) => label !== undefined),
        attachments: (attached ?? []).map(({ name }) => ({ name, url: `${files}/${encodeURIComponent(name)}` })),
        canPush: authorCanPush,
      };
    },
    async openIssues(label) {
      const q = `(state="new" OR state="open") AND component.name=${JSON.stringify(label)}`;
      return (await all<IssueData>(`${repo}/issues?${query({ q, sort: 'id' })}`).catch(explainMissingIssues)).map(
        listedIssue,
      );
    },
    isPrivate: async () => (await about()).is_private === true,
    comments: async (key) => commentsOf(`${repo}/issues/${key}`),
    describe: (key, raw) => client.send('PUT', `${repo}/issues/${key}`, { content: { raw } }),
    defaultBranch: async () => (await about()).mainbranch.name,
    readPull: async (number) => pullOf(await client.get(`${repo}/pullrequests/${number}`)),
    async findOpenPull(from, branch) {
      const q = `source.branch.name=${JSON.stringify(branch)} AND state="OPEN"`;
      const pull = (await all<PullData>(`${repo}/pullrequests?${query({ q })}`)).find((each) => isFrom(each, from));
      return pull && pullOf(pull);
    },
    async openDraft({ title, description, from, branch, base }) {
      const source = { branch: { name: branch }, ...(from !== path && { repository: { full_name: from } }) };
      const pull = { title, description, source, destination: { branch: { name: base } }, draft: true };
      return pullOf(await client.send('POST', `${repo}/pullrequests`, pull));
    },
    async describePull({ number }, description) {
      // An update that leaves the reviewers out removes them, so all that people may have set is sent back.
      const pull = `${repo}/pullrequests/${number}`;
      const { title, draft, close_source_branch, reviewers = [] } = await client.get<PullData>(pull);
      const kept = { title, draft, close_source_branch, reviewers: reviewers.map(({ uuid }) => ({ uuid })) };
      return client.send('PUT', pull, { ...kept, description });
    },
    async unresolvedThreads({ number }) {
      const comments = await all<CommentData>(`${repo}/pullrequests/${number}/comments?pagelen=100`);
      const threads: Thread[] = [];
      const threadOf = new Map<number | undefined, Thread | undefined>();
      for (const { id, parent, inline, resolution, deleted, pending, user, content } of comments.sort(
        (a, b) => a.id - b.id,
      )) {
        if (!parent && !resolution)
          threads.push({
            id: String(id),
            file: inline?.path,
            line: inline?.to ?? inline?.from ?? undefined,
            comments: [],
          });
        const thread = parent ? threadOf.get(parent.id) : resolution ? undefined : threads.at(-1);
        threadOf.set(id, thread);
        if (deleted || pending) continue;
        thread?.comments.push({
          author: user?.display_name ?? 'Former user',
          body: content.raw ?? '',
          canPush: await canPush(user),
        });
      }
      return threads.filter((thread) => thread.comments.length > 0);
    },
    async failedJobs({ commit }) {
      const statuses = await all<Status>(`${repo}/commit/${commit}/statuses`);
      return (await Promise.all(statuses.filter(({ state }) => state === 'FAILED').map(failedSteps))).flat();
    },
    pullComments({ number, thread, at }) {
      const place = thread ? { parent: { id: Number(thread) } } : at && { inline: { path: at.file, to: at.line } };
      return commentsOf(`${repo}/pullrequests/${number}`, place);
    },
  };
}
