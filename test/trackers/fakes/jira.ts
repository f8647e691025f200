import { parseDocument } from '../../../src/trackers/text/document.ts';
import { toWiki } from '../../../src/trackers/text/wiki.ts';
import { must, PAGE, relabel, TOKEN, withLabel } from './server.ts';

function jira(isCloud) {
  const context = isCloud ? '' : '/jira';
  const valid = isCloud ? `Basic ${btoa(`me@example.com:${TOKEN}`)}` : `Bearer ${TOKEN}`;
  const user = (name) => (isCloud ? { accountId: name, accountType: 'atlassian' } : { name });
  return {
    name: isCloud ? 'Jira Cloud' : 'Jira Data Center',
    prefix: `${context}/rest/api/${isCloud ? 3 : 2}/`,
    limit: 32_767,
    error: (message) => ({ errorMessages: [message], errors: {} }),
    addresses: (origin) => ({
      env: {
        JIRA_SERVER: origin + context,
        JIRA_API_TOKEN: TOKEN,
        ...(isCloud && { JIRA_LOGIN: 'me@example.com', JIRA_INSTALLATION: 'Cloud' }),
      },
      project: { site: origin + context, path: 'PROJ' },
      key: 'PROJ-42',
      issueUrl: `${origin}${context}/browse/PROJ-42`,
    }),
    /** A bad token is taken for no token, except by the call that asks who it is. */
    authorize({ headers, url }, { isPrivate }) {
      if (headers.authorization === valid) return;
      must(!url.pathname.endsWith('/myself'), 401, 'Client must be authenticated');
      must(!isPrivate, 404, 'Issue does not exist or you do not have permission to see it.');
    },
    routes(fake) {
      const api = `${fake.origin}${this.prefix}`;
      const stored = (markdown) =>
        isCloud ? { type: 'doc', version: 1, content: parseDocument(markdown) } : toWiki(parseDocument(markdown));
      const issueData = ({ number, title, description, labels, author, files, parent, serviceDesk }) => ({
        key: `PROJ-${number}`,
        names: { customfield_10008: 'Epic Link' },
        fields: {
          summary: title,
          description: description ? stored(description) : null,
          labels,
          creator: user(author),
          reporter: user(author),
          project: { projectTypeKey: serviceDesk ? 'service_desk' : 'software' },
          attachment: files.map((name) => ({ id: name, filename: name, content: `${api}attachment/content/${name}` })),
          ...(parent &&
            (isCloud
              ? { parent: { key: `PROJ-${parent}`, fields: { summary: 'The epic' } } }
              : { customfield_10008: `PROJ-${parent}` })),
        },
      });
      function commentOf({ body, properties = [] }) {
        must(
          isCloud ? body.type === 'doc' && body.version === 1 : typeof body === 'string',
          400,
          'Comment body is not valid!',
        );
        const text = isCloud ? JSON.stringify(body) : body;
        must(text.length <= 32_767, 400, 'The entered text is too long.');
        fake.effects.push(...(text.match(isCloud ? /"type":"mention"/g : /\[~[^\\\]]+\]/g) ?? []));
        return {
          body: text,
          stored: body,
          internal: properties.some(({ key, value }) => key === 'sd.public.comment' && value.internal),
        };
      }
      const found = ({ url }) =>
        withLabel(fake, /project = "PROJ" AND labels = "(.*?)"/.exec(url.searchParams.get('jql'))[1]).map(issueData);
      const number = ({ url }, name) => Number(url.searchParams.get(name) ?? 0);
      return {
        'GET myself': () => user('mia'),
        'GET project/PROJ': () => ({ key: 'PROJ' }),
        'GET attachment/content/*': (_, name) => must(fake.files.get(name)),
        'GET issue/PROJ-*': (_, n) => issueData(fake.issue(n)),
        'PUT issue/PROJ-*': ({ body: { update } }, n) =>
          relabel(
            fake.issue(n),
            update.labels.flatMap(({ add }) => add ?? []),
            update.labels.map(({ remove }) => remove),
          ),
        'GET issue/PROJ-*/comment'(request, n) {
          const all = fake.issue(n).comments.map(({ id, body, stored = body }) => ({ id: String(id), body: stored }));
          return { total: all.length, comments: all.slice(number(request, 'startAt')).slice(0, PAGE) };
        },
        'POST issue/PROJ-*/comment': ({ body }, n) => fake.addComment(fake.issue(n).comments, '', commentOf(body)),
        'PUT issue/PROJ-*/comment/*': ({ body }, n, id) =>
          Object.assign(fake.comment(fake.issue(n).comments, id), commentOf(body)),
        'GET search'(request) {
          must(!isCloud, 410, 'The requested API has been removed.');
          return {
            total: found(request).length,
            issues: found(request).slice(number(request, 'startAt')).slice(0, PAGE),
          };
        },
        'GET search/jql'(request) {
          const [all, from] = [must(isCloud && found(request)), number(request, 'nextPageToken')];
          return {
            issues: all.slice(from, from + PAGE),
            nextPageToken: from + PAGE < all.length ? String(from + PAGE) : undefined,
          };
        },
      };
    },
  };
}

export const jiraCloud = jira(true);
export const jiraDataCenter = jira(false);
