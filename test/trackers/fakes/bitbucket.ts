import { must, PAGE, Raw, TOKEN, withLabel } from './server.ts';

const REPO = 'repositories/acme/shop';
const WEB = 'https://bitbucket.org/acme/shop';
const user = (name) => ({ uuid: `{${name}}`, display_name: name });

function page(items, { url }) {
  const number = Number(url.searchParams.get('page') ?? 1);
  const next = new URL(url);
  next.searchParams.set('page', String(number + 1));
  return {
    values: items.slice((number - 1) * PAGE, number * PAGE),
    next: number * PAGE < items.length ? next.href : undefined,
  };
}

export const bitbucket = {
  name: 'Bitbucket',
  prefix: '/2.0/',
  limit: 32_000,
  error: (message) => ({ type: 'error', error: { message } }),
  addresses: (origin) => ({
    env: { BITBUCKET_API_URL: `${origin}/2.0`, BITBUCKET_USER: 'me@example.com', BITBUCKET_TOKEN: TOKEN },
    project: { site: 'https://bitbucket.org', path: 'acme/shop' },
    key: '42',
    issueUrl: `${WEB}/issues/42/fix-add`,
  }),
  authorize: ({ headers }) =>
    must(headers.authorization === `Basic ${btoa(`me@example.com:${TOKEN}`)}`, 401, 'Token is invalid'),
  routes(fake) {
    const issueData = ({ number, title, description, labels, author }) => ({
      id: number,
      title,
      content: { raw: description },
      component: labels[0] ? { name: labels[0] } : null,
      reporter: user(author),
      links: { html: { href: `${WEB}/issues/${number}` } },
    });
    const pullData = ({ number, title, description, open, base, branch, reviewers, draft }) => ({
      draft,
      id: number,
      title,
      description,
      reviewers,
      state: open ? 'OPEN' : 'DECLINED',
      links: { html: { href: `${WEB}/pull-requests/${number}` } },
      source: {
        branch: { name: branch },
        commit: { hash: fake.git('rev-parse', '--short=12', branch) },
        repository: { full_name: 'acme/shop' },
      },
      destination: { branch: { name: base } },
    });
    const commentData = ({ id, body, author, file, line, parent, resolved, pending }) => ({
      id,
      pending,
      content: { raw: body },
      user: user(author),
      inline: file && { path: file, to: line, from: null },
      parent: parent && { id: parent },
      resolution: resolved && {},
    });
    const comments = (owner, listOf) => ({
      [`GET ${owner}/comments`]: (request, n) => page(listOf(n).map(commentData), request),
      [`POST ${owner}/comments`]: ({ body: { content, parent, inline, type } }, n) =>
        must(!type && !parent?.type, 400, 'extra keys not allowed') &&
        fake.addComment(listOf(n), fake.take(content.raw), {
          parent: parent?.id,
          file: inline?.path,
          line: inline?.to,
        }),
      [`PUT ${owner}/comments/*`]: ({ body }, n, id) =>
        Object.assign(fake.comment(listOf(n), id), { body: fake.take(body.content.raw) }),
    });
    const quoted = ({ url }, field) => new RegExp(`${field}="(.*?)"`).exec(url.searchParams.get('q'))[1];
    return {
      ...comments(`${REPO}/issues/*`, (n) => fake.issue(n).comments),
      ...comments(`${REPO}/pullrequests/*`, (n) => fake.pull(n).comments),
      [`GET ${REPO}`]: () => ({ is_private: fake.isPrivate, mainbranch: { name: 'main' } }),
      'GET workspaces/acme/permissions/repositories/shop': (request) =>
        page(
          Object.entries({ reader: 'read', me: 'admin', mia: 'write' }).map(([name, permission]) => ({
            permission,
            user: user(name),
          })),
          request,
        ),
      [`GET ${REPO}/issues`]: (request) =>
        page(withLabel(fake, quoted(request, 'component.name')).map(issueData), request),
      [`GET ${REPO}/issues/*`]: (_, n) => issueData(fake.issue(n)),
      [`PUT ${REPO}/issues/*`]: ({ body }, n) => Object.assign(fake.issue(n), { description: body.content.raw }),
      [`GET ${REPO}/issues/*/attachments`]: (request, n) =>
        page(
          fake.issue(n).files.map((name) => ({ name })),
          request,
        ),
      [`GET ${REPO}/issues/*/attachments/*`]: (_, __, name) => must(fake.files.get(name)),
      [`GET ${REPO}/pullrequests`]: (request) =>
        page(
          fake.pulls
            .filter(({ open, branch }) => open && branch === quoted(request, 'source.branch.name'))
            .map(pullData),
          request,
        ),
      [`POST ${REPO}/pullrequests`]: ({ body: { title, description, source, destination, draft } }) =>
        pullData(
          fake.addPull({
            title: fake.take(title),
            description: fake.take(description),
            branch: source.branch.name,
            base: destination.branch.name,
            draft,
          }),
        ),
      [`GET ${REPO}/pullrequests/*`]: (_, n) => pullData(fake.pull(n)),
      [`PUT ${REPO}/pullrequests/*`]: ({ body: { title, description, reviewers, draft } }, n) =>
        Object.assign(fake.pull(n), { title: must(title, 400), description: fake.take(description), reviewers, draft }),
      [`GET ${REPO}/commit/*/statuses`]: (request) =>
        page(
          [
            {
              state: fake.jobs.length > 0 ? 'FAILED' : 'SUCCESSFUL',
              name: 'Pipeline',
              url: `${WEB}/pipelines/results/5`,
            },
          ],
          request,
        ),
      [`GET ${REPO}/pipelines/5/steps`]: (request) =>
        page(
          fake.jobs.map(({ name }, id) => ({ uuid: `{${id}}`, name, state: { result: { name: 'FAILED' } } })),
          request,
        ),
      [`GET ${REPO}/pipelines/5/steps/*/log`]: (_, uuid) => new Raw(fake.jobs[uuid.slice(1, -1)].log),
    };
  },
};
