import { once } from '../../lib/once.ts';
import { type Client, type Connection, hasStatus, openClient, TrackerError, unless } from '../http.ts';
import type { Node } from '../text/document.ts';
import { readableMarkdown } from '../text/markdown.ts';
import { fromWiki, toWiki } from '../text/wiki.ts';
import type { ListedIssue, Tracker } from '../types.ts';
import { idOf, memoized, query } from './shared.ts';

interface User {
  accountId?: string;
  name?: string;
}

interface IssueData {
  key: string;
  /** What each field is called. On Data Center, the epic is in a custom one. */
  names?: Record<string, string>;
  fields: {
    summary: string;
    description?: Node | string | null;
    labels?: string[];
    attachment?: { id: string; filename: string; content: string }[];
    parent?: { key: string; fields: { summary: string } };
    project: { projectTypeKey?: string };
    creator?: User | null;
    reporter?: User | null;
    [custom: string]: unknown;
  };
}

/** An issue that is not found in a project that is not found either: the "key" may be some other word. */
export class NoSuchProject extends TrackerError {}

/** In a service project, a comment without this goes to the customer. */
const INTERNAL = { properties: [{ key: 'sd.public.comment', value: { internal: true } }] };

const isServiceDesk = ({ fields }: IssueData) => fields.project.projectTypeKey === 'service_desk';

/** Jira treats a bad token as no token and mostly answers 404, so the token is tried first. */
async function signIn(connection: Connection): Promise<Client> {
  const { site } = connection;
  const client = openClient(connection);
  try {
    if (await site.authorization()) await client.get('myself');
    return client;
  } catch (error) {
    if (!hasStatus(error, 401) || !site.web.endsWith('.atlassian.net')) throw error;
    // A token with scopes works only at Atlassian's gateway.
    const { cloudId } = await anonymous(connection).get<{ cloudId: string }>(`${site.web}/_edge/tenant_info`);
    const api = `https://api.atlassian.com/ex/jira/${encodeURIComponent(cloudId)}/rest/api/3`;
    const gateway = openClient({ ...connection, site: { ...site, api } });
    await gateway.get('myself');
    return gateway;
  }
}

function anonymous(connection: Connection): Client {
  return openClient({ ...connection, site: { ...connection.site, authorization: async () => undefined } });
}

export function jira(connection: Connection, project: string): Tracker {
  const { web, api } = connection.site;
  const isCloud = api.endsWith('/3');
  const signedIn = memoized(signIn);
  const get = async <T>(path: string) => (await signedIn(connection)).get<T>(path);
  const send: Client['send'] = async (method, path, body) => (await signedIn(connection)).send(method, path, body);
  const listedIssue = ({ key, fields }: IssueData): ListedIssue => ({
    key,
    title: fields.summary,
    url: `${web}/browse/${key}`,
  });

  const myself = once(() => get<User>('myself').catch(unless(401, 403, 404)));
  const accountOf = (user: User | null | undefined) => user?.accountId ?? user?.name;
  /** Jira knows nothing of the repo, so only the person's own account and those that they have listed count. */
  async function canPush(user: User | null | undefined): Promise<boolean> {
    const id = accountOf(user);
    return id !== undefined && (connection.isListed(id) || id === accountOf(await myself()));
  }

  function parentOf({ fields, names = {} }: IssueData) {
    const linked = fields[Object.keys(names).find((field) => names[field] === 'Epic Link') ?? ''];
    const key = fields.parent?.key ?? (typeof linked === 'string' ? linked : undefined);
    return key
      ? { site: web, path: key.replace(/-\d+$/, ''), key, title: fields.parent?.fields.summary ?? '' }
      : undefined;
  }

  async function explainMissing(error: unknown): Promise<never> {
    if (!hasStatus(error, 404) || (await get(`project/${project}`).catch(unless(404)))) throw error;
    throw new NoSuchProject(`${new URL(web).host} has no project ${project} that you may see.`, error.hint, 404);
  }

  return {
    // The limit is 32,767, and Cloud may count the JSON.
    limit: 30_000,
    render: (blocks) => (isCloud ? JSON.stringify({ type: 'doc', version: 1, content: blocks }) : toWiki(blocks)),
    download: async (url, mostBytes) => (await signedIn(connection)).download(url, mostBytes),
    async readIssue(typed) {
      const wanted = isCloud
        ? 'summary,description,labels,attachment,parent,project,creator,reporter'
        : '*all,-comment,-worklog';
      const issue = await get<IssueData>(`issue/${typed}?${query({ fields: wanted, expand: 'names' })}`).catch(
        explainMissing,
      );
      const { description, labels = [], attachment = [], creator, reporter } = issue.fields;
      const authors = await Promise.all([creator, reporter ?? creator].map(canPush));
      return {
        ...listedIssue(issue),
        description:
          typeof description === 'string' ? fromWiki(description) : readableMarkdown(description?.content ?? []),
        labels,
        attachments: attachment.map(({ id, filename, content }) => ({
          name: filename,
          url: isCloud ? `attachment/content/${id}` : content,
        })),
        parent: parentOf(issue),
        canPush: authors.every(Boolean),
      };
    },
    async openIssues(label) {
      const jql = `project = "${project}" AND labels = ${JSON.stringify(label)} AND statusCategory != Done ORDER BY created ASC`;
      const issues: IssueData[] = [];
      for (let from: Record<string, string | number> | undefined = {}; from; ) {
        const search: string = `search${isCloud ? '/jql' : ''}?${query({ jql, fields: 'summary', maxResults: 100, ...from })}`;
        const page = await get<{ issues: IssueData[]; total?: number; nextPageToken?: string }>(search);
        issues.push(...page.issues);
        const hasMore = page.issues.length > 0 && issues.length < (page.total ?? 0);
        from = page.nextPageToken
          ? { nextPageToken: page.nextPageToken }
          : hasMore
            ? { startAt: issues.length }
            : undefined;
      }
      return issues.map(listedIssue);
    },
    async isPrivate(key) {
      // The gateway refuses all anonymous requests, so it can't show whether the site is public.
      if (new URL(web).host === 'api.atlassian.com') return false;
      const path = `issue/${key}?fields=project`;
      const [issue, seenByAnyone] = await Promise.all([get<IssueData>(path), anonymous(connection).getIfAllowed(path)]);
      return !seenByAnyone && !isServiceDesk(issue);
    },
    async comments(key) {
      const comments = `issue/${key}/comment`;
      const audience = isServiceDesk(await get(`issue/${key}?fields=project`)) ? INTERNAL : {};
      const comment = (body: string) => ({ body: isCloud ? JSON.parse(body) : body, ...audience });
      return {
        async list() {
          const found: { id: string; body: unknown }[] = [];
          for (let total = 1; found.length < total; ) {
            const page = await get<{ comments: typeof found; total: number }>(
              `${comments}?startAt=${found.length}&maxResults=100`,
            );
            found.push(...page.comments);
            total = page.comments.length > 0 ? page.total : 0;
          }
          return found.map(({ id, body }) => ({ id, body: JSON.stringify(body) }));
        },
        create: async (body) => idOf(await send('POST', comments, comment(body))),
        update: (id, body) => send('PUT', `${comments}/${id}`, comment(body)),
      };
    },
    relabel: (key, add, remove) =>
      send('PUT', `issue/${key}`, {
        update: { labels: [...add.map((name) => ({ add: name })), ...remove.map((name) => ({ remove: name }))] },
      }),
  };
}
