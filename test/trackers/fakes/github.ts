import { linkPage, must, PAGE, Raw, redirect, relabel, TOKEN, withLabel } from './server.ts';

const REPO = 'api/v3/repos/acme/shop';
const user = (login) => ({ login, type: login.endsWith('[bot]') ? 'Bot' : 'User' });
const association = (login) => ({ stranger: 'NONE', hidden: 'CONTRIBUTOR' })[login] ?? 'MEMBER';

export const github = {
  name: 'GitHub',
  prefix: '/',
  limit: 65_536,
  error: (message) => ({ message }),
  addresses: (origin) => ({
    env: { GH_HOST: origin, GH_ENTERPRISE_TOKEN: TOKEN },
    project: { site: origin, path: 'acme/shop' },
    key: '42',
    issueUrl: `${origin}/acme/shop/issues/42`,
  }),
  authorize({ headers, url }, { isPrivate }) {
    if (headers.authorization) must(headers.authorization === `Bearer ${TOKEN}`, 401, 'Bad credentials');
    else must(!isPrivate);
    must(headers['user-agent'], 403, 'A User-Agent is required');
    if (headers.accept.includes('json')) must(headers['x-github-api-version'] === '2022-11-28', 400, url.pathname);
  },
  routes(fake) {
    const web = `${fake.origin}/acme/shop`;
    const issueData = ({ number, title, description, labels, author, files, ...issue }) => ({
      number,
      comments: issue.comments.length,
      updated_at: fake.changedAt(issue),
      title,
      body: description || null,
      body_html: files.map((name) => `<a href="${fake.origin}/user-attachments/files/1/${name}">${name}</a>`).join(''),
      html_url: `${web}/issues/${number}`,
      labels: labels.map((name) => ({ name })),
      user: { login: author },
      author_association: association(author),
    });
    const pullData = ({ number, title, description, open, base, branch, draft }) => ({
      number,
      node_id: number,
      draft,
      title,
      body: description ?? null,
      html_url: `${web}/pull/${number}`,
      state: open ? 'open' : 'closed',
      base: { ref: base },
      head: { ref: branch, sha: fake.git('rev-parse', branch) },
    });
    const commentData = ({ id, body, author, at, editedAt = at }) => ({
      id,
      body,
      user: user(author),
      html_url: `${web}/issues/0#issuecomment-${id}`,
      created_at: at,
      updated_at: editedAt,
    });
    const CONCLUSIONS = { passed: 'success', failed: 'failure', pending: null, stalled: 'cancelled' };
    const conversation = (number) => (fake.issues.get(number) ?? fake.pull(number)).comments;
    const failedJobs = () => fake.jobs.map(({ name }, id) => ({ id, name, conclusion: 'failure' }));
    const inReview = ({ file, parent }) => Boolean(file || parent);
    return {
      'GET user-attachments/files/1/*': (_, name) => must(fake.files.get(name)),
      [`GET ${REPO}`]: () => ({ private: fake.isPrivate, visibility: fake.visibility, default_branch: 'main' }),
      [`GET ${REPO}/collaborators/*/permission`]: (_, login) => ({
        permission: ['stranger', 'reader'].includes(login) ? 'read' : 'write',
      }),
      'GET api/v3/user': () => user('me'),
      [`GET ${REPO}/issues/*/events`]: (request, n) =>
        linkPage(
          fake.issue(n).events.map(({ id, label, by, at }) => ({
            id,
            event: 'labeled',
            label: { name: label },
            actor: user(by),
            created_at: at,
          })),
          request,
        ),
      [`GET ${REPO}/issues`]: (request) =>
        linkPage(withLabel(fake, request.url.searchParams.get('labels')).map(issueData), request),
      [`GET ${REPO}/issues/*`]: (_, n) =>
        fake.issues.has(n) ? issueData(fake.issue(n)) : { ...pullData(fake.pull(n)), pull_request: {} },
      [`GET ${REPO}/issues/*/parent`]: (_, n) => issueData(fake.issue(String(fake.issue(n).parent))),
      [`PATCH ${REPO}/issues/*`]: ({ body }, n) => Object.assign(fake.issue(n), { description: body.body }),
      [`POST ${REPO}/issues/*/labels`]: ({ body }, n) => relabel(fake.issue(n), body.labels, []),
      [`DELETE ${REPO}/issues/*/labels/*`]: (_, n, name) =>
        must(fake.issue(n).labels.includes(name)) && relabel(fake.issue(n), [], [name]),
      [`GET ${REPO}/issues/*/comments`]: (request, n) =>
        linkPage(
          conversation(n)
            .filter((each) => !inReview(each))
            .map(commentData),
          request,
        ),
      [`POST ${REPO}/issues/*/comments`]: ({ body }, n) => fake.addComment(conversation(n), fake.take(body.body)),
      [`PATCH ${REPO}/issues/comments/*`]: ({ body }, id) =>
        fake.edit(
          fake.comment(
            [...fake.issues.values(), ...fake.pulls].flatMap(({ comments }) => comments),
            id,
          ),
          fake.take(body.body),
        ),
      [`GET ${REPO}/pulls`]: ({ url }) =>
        fake.pulls.filter(({ open, head }) => open && head === (url.searchParams.get('head') ?? head)).map(pullData),
      [`POST ${REPO}/pulls`]({ body: { title, body, head, base, draft } }) {
        must(!fake.pulls.some((pull) => pull.open && pull.head === head), 422, 'A pull request already exists');
        return pullData(
          fake.addPull({
            title: fake.take(title),
            description: fake.take(body),
            head,
            branch: head.split(':')[1],
            base,
            draft,
          }),
        );
      },
      [`GET ${REPO}/pulls/*`]: (_, n) => pullData(fake.pull(n)),
      [`PATCH ${REPO}/pulls/*`]: ({ body }, n) => Object.assign(fake.pull(n), { description: fake.take(body.body) }),
      [`GET ${REPO}/pulls/*/comments`]: (request, n) => linkPage(fake.pull(n).comments.filter(inReview), request),
      [`POST ${REPO}/pulls/*/comments`]({ body: { body, path, line, commit_id } }, n) {
        must(fake.git('diff', `main...${commit_id}`, '--', path), 422, 'path could not be resolved');
        return fake.addComment(fake.pull(n).comments, fake.take(body), { file: path, line });
      },
      [`POST ${REPO}/pulls/*/comments/*/replies`]: ({ body }, n, id) =>
        fake.addComment(fake.pull(n).comments, fake.take(body.body), {
          parent: fake.comment(fake.pull(n).comments, id).id,
        }),
      [`GET ${REPO}/commits/*/check-runs`](request, commit) {
        const set = fake.checks[commit];
        if (set)
          return { check_runs: Object.entries(set).map(([name, state]) => ({ name, conclusion: CONCLUSIONS[state] })) };
        const runs = failedJobs().map((job) => ({ ...job, app: { slug: 'github-actions' } }));
        return linkPage([{ id: 99, name: 'lint', conclusion: 'success' }, ...runs], request, (check_runs) => ({
          check_runs,
        }));
      },
      [`GET ${REPO}/actions/runs`]: ({ url }) =>
        must(url.searchParams.get('head_sha')) && { workflow_runs: [{ id: 5 }] },
      [`GET ${REPO}/actions/runs/5/jobs`]: (request) => linkPage(failedJobs(), request, (jobs) => ({ jobs })),
      [`GET ${REPO}/commits/*/status`]: () => ({ statuses: [] }),
      [`GET ${REPO}/actions/jobs/*/logs`]: (_, id) => redirect(`${fake.origin}/logs/${id}`),
      'GET logs/*': (_, id) =>
        new Raw(`${fake.jobs[id].log}\n##[error]Exit code 1.\nCleaning up`.replace(/^/gm, '2026-01-01T10:00:00.1Z ')),
      'POST api/graphql'({ body: { query, variables } }) {
        if (query.includes('lastEditedAt'))
          return {
            data: { repository: { issue: { lastEditedAt: fake.issue(String(variables.number)).editedAt ?? null } } },
          };
        if (query.includes('markPullRequestReadyForReview'))
          return { data: Object.assign(fake.pull(variables.id), { draft: false }) };
        const threads = fake.threads(fake.pull(variables.number));
        const from = Number(variables.after ?? 0);
        const nodes = threads.slice(from, from + PAGE).map((comments) => ({
          isResolved: Boolean(comments[0].resolved),
          path: comments[0].file,
          line: comments[0].line,
          comments: {
            nodes: comments.map(({ id, body, author, pending }) => ({
              fullDatabaseId: String(id),
              state: pending ? 'PENDING' : 'SUBMITTED',
              body,
              author: { login: author },
            })),
          },
        }));
        const pageInfo = { hasNextPage: from + PAGE < threads.length, endCursor: String(from + PAGE) };
        return { data: { repository: { pullRequest: { reviewThreads: { pageInfo, nodes } } } } };
      },
    };
  },
};
