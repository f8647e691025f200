import { linkPage, must, Raw, relabel, TOKEN, withLabel } from './server.ts';

const PROJECT = 'projects/(?:acme%2Fweb%2Fshop|3)';
const UPLOAD = '0123456789abcdef0123456789abcdef';
const user = (username) => ({ id: { reader: 20, stranger: 66, 'support-bot': 67 }[username] ?? 1, username });

/** Self-hosted under a subpath, with the project in a subgroup. */
export const gitlab = {
  name: 'GitLab',
  prefix: '/lab/api/v4/',
  limit: 1_000_000,
  error: (message) => ({ message: [message] }),
  addresses: (origin) => ({
    env: { GITLAB_HOST: `${origin}/lab/`, GITLAB_TOKEN: TOKEN },
    project: { site: `${origin}/lab`, path: 'acme/web/shop' },
    key: '42',
    issueUrl: `${origin}/lab/acme/web/shop/-/work_items/42`,
  }),
  authorize({ headers }, { isPrivate }) {
    if (headers.authorization) must(headers.authorization === `Bearer ${TOKEN}`, 401, '401 Unauthorized');
    else must(!isPrivate);
  },
  routes(fake) {
    const web = `${fake.origin}/lab/acme/web/shop/-`;
    const issueData = ({ number, title, description, labels, author, files, parent, confidential, ...issue }) => ({
      updated_at: fake.changedAt(issue),
      user_notes_count: issue.comments.length,
      id: 9000 + number,
      iid: number,
      title,
      description: [description, ...files.map((name) => `![](/uploads/${UPLOAD}/${name})`)].join('\n') || null,
      web_url: `${web}/issues/${number}`,
      labels,
      author: user(author),
      confidential: Boolean(confidential),
      epic: parent ? { iid: parent, title: fake.issue(String(parent)).title, group_id: 8 } : null,
    });
    const requestData = ({ number, title, description, open, base, branch }) => {
      const sha = fake.git('rev-parse', branch);
      return {
        iid: number,
        title,
        draft: title.startsWith('Draft:'),
        description,
        web_url: `${web}/merge_requests/${number}`,
        state: open ? 'opened' : 'closed',
        target_branch: base,
        source_project_id: 3,
        sha,
        diff_refs: { base_sha: 'b', start_sha: 's', head_sha: sha },
        head_pipeline: { id: 5, project_id: 3 },
      };
    };
    const note = ({ id, body, author, file, line, resolved, system = false, at, editedAt = at }) => ({
      id,
      created_at: at,
      updated_at: editedAt,
      body,
      author: user(author),
      system,
      resolvable: true,
      resolved: Boolean(resolved),
      position: file && { new_path: file, new_line: line },
    });
    const notes = (parent, listOf) => ({
      [`GET ${parent}/notes`](request, n) {
        const list = listOf(n).map(note);
        return linkPage(request.url.searchParams.get('sort') === 'asc' ? list : list.reverse(), request);
      },
      [`POST ${parent}/notes`]: ({ body }, n) =>
        fake.addComment(listOf(n), fake.take(body.body), { internal: body.internal }),
      [`PUT ${parent}/notes/*`]: ({ body }, n, id) => fake.edit(fake.comment(listOf(n), id), fake.take(body.body)),
    });
    const labelEvents = ({ events }) =>
      events.map(({ id, label, by, at }) => ({
        id,
        action: 'add',
        label: { name: label },
        user: user(by),
        created_at: at,
      }));
    const STATUSES = { passed: 'success', failed: 'failed', pending: 'running' };
    const requests = `${PROJECT}/merge_requests`;
    return {
      ...notes(`${PROJECT}/issues/*`, (n) => fake.issue(n).comments),
      ...notes(`${requests}/*`, (n) => fake.pull(n).comments),
      ...notes('groups/(?:8|acme%2Fweb)/epics/*', (id) => fake.issue(String(id - 9000)).comments),
      'GET user': () => user('me'),
      'GET users/*': (_, id) => ({ bot: id === '67' }),
      [`GET ${PROJECT}/issues/*/resource_label_events`]: (_, n) => labelEvents(fake.issue(n)),
      [`GET ${requests}/*/resource_label_events`]: (_, n) => labelEvents(fake.pull(n)),
      [`GET ${requests}/*/versions`]: (_, n) => [{ created_at: fake.pull(n).pushedAt }],
      [`GET ${PROJECT}/repository/commits/*/statuses`]: (_, commit) =>
        Object.entries(fake.checks[commit] ?? {}).map(([name, state]) => ({ name, status: STATUSES[state] })),
      'GET groups/(?:8|acme%2Fweb)': () => ({ visibility: 'public' }),
      'GET groups/(?:8|acme%2Fweb)/epics/*': (_, n) => issueData(fake.issue(n)),
      [`GET ${PROJECT}`]: () => ({
        id: 3,
        visibility: fake.isPrivate ? 'private' : 'internal',
        default_branch: 'main',
      }),
      [`GET ${PROJECT}/members/all/*`]: (_, id) => ({ access_level: must({ 1: 30, 20: 20, 66: 10 }[id]) }),
      [`GET ${PROJECT}/uploads/${UPLOAD}/*`]: (_, name) => must(fake.files.get(name)),
      [`GET ${PROJECT}/issues`]: (request) =>
        linkPage(withLabel(fake, request.url.searchParams.get('labels')).map(issueData), request),
      [`GET ${PROJECT}/issues/*`]: (_, n) => issueData(fake.issue(n)),
      [`PUT ${PROJECT}/issues/*`]({ body }, n) {
        const issue = fake.issue(n);
        issue.description = body.description ?? issue.description;
        relabel(issue, body.add_labels?.split(',').filter(Boolean) ?? [], body.remove_labels?.split(',') ?? []);
      },
      [`GET ${requests}`]: ({ url }) =>
        fake.pulls
          .filter(({ open, branch }) => open && branch === (url.searchParams.get('source_branch') ?? branch))
          .map(requestData),
      [`POST ${requests}`]({ body: { title, description, source_branch: branch, target_branch: base } }) {
        must(
          !fake.pulls.some((pull) => pull.open && pull.branch === branch),
          409,
          'Another open merge request already exists',
        );
        return requestData(
          fake.addPull({
            title: fake.take(title),
            description: fake.take(description),
            branch,
            base,
            draft: title.startsWith('Draft:'),
          }),
        );
      },
      [`GET ${requests}/*`]: (_, n) => requestData(fake.pull(n)),
      [`PUT ${requests}/*`]: ({ body: { title, description } }, n) =>
        Object.assign(
          fake.pull(n),
          title ? { title, draft: title.startsWith('Draft:') } : { description: fake.take(description) },
        ),
      [`GET ${requests}/*/discussions`]: (request, n) =>
        linkPage(
          fake.threads(fake.pull(n)).map((thread) => ({
            id: `d${thread[0].id}`,
            notes: thread.map((each) => note({ ...each, resolved: thread[0].resolved })),
          })),
          request,
        ),
      [`POST ${requests}/*/discussions`]({ body: { body, position } }, n) {
        must(
          position.base_sha && fake.git('diff', `main...${position.head_sha}`, '--', position.new_path),
          400,
          'line_code is not valid',
        );
        return fake.addComment(fake.pull(n).comments, fake.take(body), {
          file: position.new_path,
          line: position.new_line,
        });
      },
      [`POST ${requests}/*/discussions/d*/notes`]: ({ body }, n, id) =>
        fake.addComment(fake.pull(n).comments, fake.take(body.body), { parent: Number(id) }),
      // The first failed job is in the pipeline itself, and the others in its child.
      [`GET ${PROJECT}/pipelines/*/jobs`](request, pipeline) {
        const jobs = fake.jobs
          .map(({ name }, id) => ({ id, name }))
          .filter(({ id }) => (id === 0) === (pipeline === '5'));
        return linkPage([{ id: 99, name: 'optional', allow_failure: true }, ...jobs], request);
      },
      [`GET ${PROJECT}/pipelines/*/bridges`]: (_, pipeline) =>
        pipeline === '5' && fake.jobs.length > 1
          ? [{ name: 'child', downstream_pipeline: { id: 6, project_id: 3 } }]
          : [],
      [`GET ${PROJECT}/jobs/*/trace`]: (_, id) => new Raw(`section_start:1:script\r\x1b[0K${fake.jobs[id].log}`),
    };
  },
};
