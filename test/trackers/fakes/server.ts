import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { scratch } from '../../support/project.ts';

export const TOKEN = 'dummy-tracker-token';
/** Smaller than any service's, so that every list is paged. */
export const PAGE = 2;

/** For a count of requests, which needs pages of the real size. */
export const pageSize = { value: PAGE };

export class Refusal extends Error {
  constructor(
    readonly status,
    message = 'Refused',
  ) {
    super(message);
  }
}

export function must(value, status = 404, message = 'Not Found') {
  if (!value) throw new Refusal(status, message);
  return value;
}

export class Raw {
  constructor(
    readonly body,
    readonly headers = {},
    readonly status = 200,
  ) {}
}

export const redirect = (location) => new Raw('', { location }, 302);

/** One page of a list, with the Link header that GitHub and GitLab give. */
export function linkPage(items, { url }, wrap = (page) => page) {
  const page = Number(url.searchParams.get('page') ?? 1);
  const next = new URL(url);
  next.searchParams.set('page', String(page + 1));
  const size = pageSize.value;
  const headers = page * size < items.length ? { link: `<${next.href}>; rel="next"` } : {};
  return new Raw(JSON.stringify(wrap(items.slice((page - 1) * size, page * size))), headers);
}

const servers = [];
export const closeServers = () => servers.splice(0).forEach((server) => server.close().closeAllConnections());

/** Serves on loopback, and keeps every request. */
export async function listen(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const body = await text(incoming);
    const { method, headers } = incoming;
    const request = {
      method,
      headers,
      url: new URL(incoming.url, `http://${headers.host}`),
      body: body && JSON.parse(body),
    };
    requests.push(request);
    const reply = await answer(request);
    const etag = method === 'GET' && reply.status === 200 && `"${hash('sha1', reply.body)}"`;
    request.status = etag && headers['if-none-match'] === etag ? 304 : reply.status;
    response.writeHead(request.status, { ...reply.headers, ...(etag && { etag }) }).end(reply.body);
  }).listen(0, '127.0.0.1');
  servers.push(server);
  await once(server, 'listening');
  return { origin: `http://127.0.0.1:${server.address().port}`, requests };
}

/** What a service would do because of a text: whom it notifies, what it closes, and which quick actions it runs. */
export function effectsOf(markdown) {
  const prose = markdown.replace(/^(`{3,})[^]*?\n\1$/gm, '').replace(/(?<![\\`])(`+)(?!`).*?(?<!`)\1(?!`)/g, '…');
  return [
    ...(markdown.replaceAll('\r', '').match(/^\/(close|merge|assign|label|approve)( .*)?$/gim) ?? []),
    ...(prose.replaceAll('&#64;', '@').match(/(?<![a-z0-9])@[\w{]\S*/gi) ?? []),
    ...(markdown.match(
      /\b(clos|fix|resolv|implement)(e|s|es|ed|ing)?:? +(issues? +)?([\w/]*#\d+|PROJ-\d+|<?https?:\S+\/issues\/\d+)/gi,
    ) ?? []),
  ];
}

/** A tracker that keeps state. `service` gives its routes, its limit, and the variables that point Kairos at it. */
export async function startFake(service) {
  const faults = [];
  let lastId = 1000;
  let clock = Date.parse('2027-01-01');
  const fake = {
    isPrivate: true,
    issues: new Map(),
    pulls: [],
    /** Failed CI jobs: `{ name, log }`. */
    jobs: [],
    /** By commit, its CI checks as `{ name: 'passed' | 'failed' | 'pending' }`. Other commits fail `jobs`. */
    checks: {},
    /** A second later at each call. */
    now: () => new Date((clock += 1000)).toISOString(),
    label(target, label, by = 'mia') {
      relabel(target, [label], []);
      target.events.push({ id: ++lastId, label, by, at: fake.now() });
    },
    /** Replaces a comment's text. */
    edit: (comment, body) => Object.assign(comment, { body, editedAt: fake.now() }),
    /** When anything on an issue last happened. */
    changedAt: ({ comments, events, editedAt }) =>
      [editedAt, ...[...comments, ...events].map((each) => each.editedAt ?? each.at)]
        .filter(Boolean)
        .sort((a, b) => a.localeCompare(b))
        .at(-1),
    files: new Map(),
    effects: [],
    bare: scratch(),
    /** Only a test that pushes needs the repo. */
    createRepo: () => fake.git('init', '-q', '--bare', '-b', 'main'),
    git: (...args) => execFileSync('git', args, { cwd: fake.bare, encoding: 'utf8' }).trim(),
    addIssue(number, fields = {}) {
      const issue = {
        number,
        title: 'Fix add',
        description: '',
        labels: [],
        author: 'mia',
        comments: [],
        events: [],
        files: [],
        ...fields,
      };
      fake.issues.set(String(number), issue);
      return issue;
    },
    /** Checks a text against the limit, and notes what it sets off. */
    take(body) {
      must(typeof body === 'string' && body && body.length <= service.limit, 422, 'Body is missing or too long');
      fake.effects.push(...effectsOf(body));
      return body;
    },
    addComment(list, body, fields = {}) {
      list.push({ id: ++lastId, body, author: 'me', at: fake.now(), ...fields });
      return list.at(-1);
    },
    addPull(fields) {
      must(fake.git('branch', '--list', fields.branch), 422, 'No such branch');
      const pull = {
        number: fake.pulls.length + 7,
        title: 'A change',
        base: 'main',
        open: true,
        comments: [],
        events: [],
        labels: [],
        ...fields,
      };
      fake.pulls.push(pull);
      for (const kind of ['pull', 'merge-requests'])
        fake.git('symbolic-ref', `refs/${kind}/${pull.number}/head`, `refs/heads/${pull.branch}`);
      return pull;
    },
    issue: (number) => must(fake.issues.get(number)),
    pull: (number) => must(fake.pulls.find((pull) => pull.number === Number(number))),
    comment: (list, id) => must(list.find((comment) => comment.id === Number(id))),
    /** A thread is a comment with a `file` or `resolvable`, and the replies whose `parent` it is. */
    threads: ({ comments }) =>
      comments
        .filter(({ file, resolvable }) => file || resolvable)
        .map((first) => [first, ...comments.filter(({ parent }) => parent === first.id)]),
    /** The next `times` requests that match get `reply`. With `stored`, only after they have taken effect. */
    fail: (pattern, reply, { times = 1, stored = false } = {}) => faults.push({ pattern, reply, times, stored }),
    recover: () => faults.splice(0),
  };

  function route(request) {
    const line = `${request.method} ${request.url.pathname}`;
    try {
      service.authorize(request, fake);
      for (const [pattern, handle] of Object.entries(routes)) {
        const match = new RegExp(`^${pattern.replace(' ', ` ${service.prefix}`).replaceAll('*', '([^/]+)')}$`).exec(
          line,
        );
        if (!match) continue;
        const value = handle(request, ...match.slice(1).map(decodeURIComponent));
        return value instanceof Raw ? value : new Raw(JSON.stringify(value) ?? '');
      }
      throw new Refusal(404, 'Not Found');
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return new Raw(JSON.stringify(service.error(error.message)), {}, error.status);
    }
  }

  const server = await listen((request) => {
    const fault = faults.find(
      ({ pattern, times }) => times > 0 && pattern.test(`${request.method} ${request.url.pathname}`),
    );
    if (!fault) return route(request);
    fault.times--;
    if (fault.stored) route(request);
    return typeof fault.reply === 'function' ? fault.reply() : fault.reply;
  });
  Object.assign(fake, server, service.addresses(server.origin));
  const routes = service.routes(fake);
  return fake;
}

export const NO_ANSWER = new Promise(() => {});
export const status = (code, headers = {}, message = 'No') => new Raw(JSON.stringify({ message }), headers, code);

export const relabel = (issue, add, remove) => {
  issue.labels = [...new Set([...issue.labels, ...add])].filter((label) => !remove.includes(label));
};

export const withLabel = ({ issues }, label) =>
  [...issues.values()].filter(({ labels, closed }) => labels.includes(label) && !closed);
