import { type Connection, openClient, unless } from '../http.ts';
import { toMarkdown } from '../text/markdown.ts';
import type { Comments, FailedJob, Forge, ListedIssue, Pull } from '../types.ts';
import { gitlabWatching, type Job, type NoteData, type Pipeline, type User } from './gitlab-watching.ts';
import { idOf, listed, memoized, noLog, onLineOr, query } from './shared.ts';

interface IssueData {
  iid: number;
  title: string;
  description: string | null;
  web_url: string;
  labels: string[];
  author: User;
  confidential: boolean;
  service_desk_reply_to?: string | null;
  epic?: { iid: number; title: string; group_id: number } | null;
}

interface MergeRequest extends Pick<IssueData, 'iid' | 'title' | 'description' | 'web_url'> {
  state: string;
  draft?: boolean;
  target_branch: string;
  source_project_id: number;
  sha: string;
  /** Empty for a while after the request is opened. */
  diff_refs: { base_sha: string; start_sha: string; head_sha: string } | null;
  head_pipeline?: Pipeline | null;
}

interface Note extends NoteData {
  resolvable?: boolean;
  resolved?: boolean;
  position?: { new_path: string; new_line: number | null; old_line: number | null };
}

/** The lowest role that reads every confidential issue. */
const PLANNER = 15;
/** The lowest role that can push. */
const DEVELOPER = 30;

const listedIssue = ({ iid, title, web_url }: IssueData): ListedIssue => ({ key: String(iid), title, url: web_url });

/** Comments on these are mailed to someone outside. */
const isServiceDesk = (issue: IssueData) =>
  Boolean(issue.service_desk_reply_to) || issue.author.username.startsWith('support-bot');

const pullOf = (request: MergeRequest): Pull => ({
  number: request.iid,
  url: request.web_url,
  title: request.title,
  description: request.description ?? '',
  isOpen: request.state === 'opened',
  base: request.target_branch,
  commit: request.sha,
  ref: `refs/merge-requests/${request.iid}/head`,
});

export function gitlab(connection: Connection, path: string): Forge {
  const client = openClient(connection);
  const projectAt = (name: string) => `projects/${encodeURIComponent(name)}`;
  const project = projectAt(path);
  const about = memoized((name: string) =>
    client.get<{ id: number; visibility?: string; default_branch: string }>(projectAt(name)),
  );
  const issueData = (key: string) => client.get<IssueData>(`${project}/issues/${key}`);
  const mergeRequest = (number: number) => client.get<MergeRequest>(`${project}/merge_requests/${number}`);
  const accessLevel = memoized(async (id: number) => {
    type Member = { access_level: number; state?: string; membership_state?: string };
    const member = await client.getIfAllowed<Member>(`${project}/members/all/${id}`);
    const isActive = [member?.state, member?.membership_state].every((state = 'active') => state === 'active');
    return member && isActive ? member.access_level : 0;
  });
  const canPush = async ({ id, username }: User) =>
    connection.isListed(username) || (await accessLevel(id)) >= DEVELOPER;

  const notesOf = (parent: string, options = {}): Comments => ({
    list: async () => listed(await client.all<Note>(`${parent}/notes?sort=asc&per_page=100`)),
    create: async (body) => idOf(await client.send('POST', `${parent}/notes`, { body, ...options })),
    update: (id, body) => client.send('PUT', `${parent}/notes/${id}`, { body }),
  });

  /** A fork's pipeline runs in the fork. A job that starts another pipeline is a bridge, and has a list of its own. */
  async function failedIn(pipeline: Pipeline): Promise<FailedJob[]> {
    const owner = `projects/${pipeline.project_id}`;
    const failed = async (kind: string) =>
      (await client.all<Job>(`${owner}/pipelines/${pipeline.id}/${kind}?scope=failed&per_page=100`)).filter(
        (job) => !job.allow_failure,
      );
    async function withLog({ id, name }: Job): Promise<FailedJob> {
      const log = await client.tail(`${owner}/jobs/${id}/trace`).catch(noLog);
      return { name, log: log.replace(/section_(start|end):\d+:\S+/g, '') };
    }
    async function below({ name, web_url, downstream_pipeline: started }: Job): Promise<FailedJob[]> {
      const jobs = started && (await failedIn(started).catch(unless(403, 404)));
      return jobs?.length ? jobs : [{ name, log: web_url }];
    }
    const [jobs, bridges] = await Promise.all([failed('jobs'), failed('bridges')]);
    return (await Promise.all([...jobs.map(withLog), ...bridges.map(below)])).flat();
  }

  return {
    watching: gitlabWatching({
      client,
      project,
      web: `${connection.site.web}/${path}`,
      canPush,
      pipelineOf: async ({ number }) => (await mergeRequest(number)).head_pipeline,
      openPulls: async () =>
        (await client.all<MergeRequest>(`${project}/merge_requests?state=opened&per_page=100`)).map((request) => ({
          ...pullOf(request),
          isDraft: request.draft === true,
        })),
    }),
    limit: 1_000_000,
    render: toMarkdown,
    download: client.download,
    async readIssue(key) {
      const issue = await issueData(key);
      const { description, epic } = issue;
      const uploads = [
        ...(description ?? '').matchAll(/\/uploads\/([0-9a-f]{32})\/([\p{L}\p{N}_][^\s()"'<>/\\?#]*)/gu),
      ];
      return {
        ...listedIssue(issue),
        description: description ?? '',
        labels: issue.labels,
        attachments: uploads.map(([, secret, name = '']) => ({ name, url: `${project}/uploads/${secret}/${name}` })),
        parent: epic
          ? { site: connection.site.web, path: String(epic.group_id), key: `&${epic.iid}`, title: epic.title }
          : undefined,
        canPush: !isServiceDesk(issue) && (await canPush(issue.author)),
      };
    },
    async openIssues(label) {
      const filter = query({ state: 'opened', labels: label, sort: 'asc', per_page: 100 });
      return (await client.all<IssueData>(`${project}/issues?${filter}`)).map(listedIssue);
    },
    async isPrivate(key) {
      if (key?.startsWith('&')) return false;
      const [{ visibility }, issue] = await Promise.all([about(path), key ? issueData(key) : undefined]);
      // The author of a confidential issue reads it too, and may be anyone.
      const isConfidential = issue?.confidential && (await accessLevel(issue.author.id)) >= PLANNER;
      return !(issue && isServiceDesk(issue)) && (visibility === 'private' || isConfidential === true);
    },
    async comments(key) {
      if (!key.startsWith('&'))
        return notesOf(`${project}/issues/${key}`, isServiceDesk(await issueData(key)) ? { internal: true } : {});
      const group = `groups/${encodeURIComponent(path)}`;
      const [{ visibility }, epic] = await Promise.all([
        client.get<{ visibility: string }>(`${group}?with_projects=false`),
        client.get<{ id: number }>(`${group}/epics/${key.slice(1)}`),
      ]);
      // An epic's notes are under its id, not its number. Its group may be public where the project is not.
      return notesOf(`${group}/epics/${epic.id}`, visibility === 'private' ? {} : { internal: true });
    },
    relabel: (key, add, remove) =>
      client.send('PUT', `${project}/issues/${key}`, { add_labels: add.join(), remove_labels: remove.join() }),
    describe: (key, description) => client.send('PUT', `${project}/issues/${key}`, { description }),
    defaultBranch: async () => (await about(path)).default_branch,
    readPull: async (number) => pullOf(await mergeRequest(number)),
    async findOpenPull(from, branch) {
      const [{ id }, requests] = await Promise.all([
        about(from),
        client.all<MergeRequest>(`${project}/merge_requests?${query({ state: 'opened', source_branch: branch })}`),
      ]);
      const request = requests.find(({ source_project_id }) => source_project_id === id);
      return request && pullOf(request);
    },
    async openDraft({ title, description, from, branch, base }) {
      const request = { title: `Draft: ${title}`, description, source_branch: branch, target_branch: base };
      const target = { target_project_id: (await about(path)).id };
      return pullOf(await client.send('POST', `${projectAt(from)}/merge_requests`, { ...request, ...target }));
    },
    describePull: ({ number }, description) =>
      client.send('PUT', `${project}/merge_requests/${number}`, { description }),
    async unresolvedThreads({ number }) {
      const discussions = await client.all<{ id: string; notes: Note[] }>(
        `${project}/merge_requests/${number}/discussions?per_page=100`,
      );
      const open = discussions.filter(({ notes }) => notes.some(({ resolvable, resolved }) => resolvable && !resolved));
      const commentOf = async ({ author, body }: Note) => ({
        author: author.username,
        body,
        canPush: await canPush(author),
      });
      return Promise.all(
        open.map(async ({ id, notes }) => {
          const position = notes[0]?.position;
          const comments = await Promise.all(notes.filter(({ system }) => !system).map(commentOf));
          return {
            id,
            file: position?.new_path,
            line: position?.new_line ?? position?.old_line ?? undefined,
            comments,
          };
        }),
      );
    },
    async failedJobs({ number }) {
      const pipeline = (await mergeRequest(number)).head_pipeline;
      return pipeline ? failedIn(pipeline) : [];
    },
    pullComments({ number, thread, at }) {
      const request = `${project}/merge_requests/${number}`;
      const conversation = notesOf(request);
      const list = () => conversation.list();
      if (thread)
        return {
          list,
          create: async (body) => idOf(await client.send('POST', `${request}/discussions/${thread}/notes`, { body })),
        };
      if (!at) return conversation;
      return onLineOr(conversation, {
        // The conversation's list has the notes on lines too.
        list: async () => [],
        async create(body) {
          const { diff_refs } = await mergeRequest(number);
          if (diff_refs?.head_sha !== at.commit) return conversation.create(body);
          const position = {
            ...diff_refs,
            position_type: 'text',
            old_path: at.file,
            new_path: at.file,
            new_line: at.line,
            old_line: at.oldLine,
          };
          return idOf(await client.send('POST', `${request}/discussions`, { body, position }));
        },
      });
    },
  };
}
