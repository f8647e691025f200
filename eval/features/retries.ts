export const retries = {
  name: 'retries',
  request:
    'Add a `retries` setting: how many more times a GET is sent after a status of 500 or above. It defaults to 2, and comes from the option or from API_RETRIES, with the same precedence as the other settings; 0 turns it off. It holds for every GET that the client makes. A POST is never sent twice. An ApiError says in `attempts` how many requests were sent. The help lists the setting as it does the others.',
  files: {
    'src/lib.js': `export * from './client.js';
export * from './errors.js';
export * from './help.js';
`,
    'src/settings.js': `export const readSettings = (options, env) => ({ url: options.url || env.API_URL || '/api' });
`,
    'src/errors.js': `export class ApiError extends Error {
  constructor(status) {
    super('The service answered ' + status);
    this.status = status;
  }
}
`,
    'src/help.js': `export const help = () => ['url  API_URL  /api'].join('\\n');
`,
    'src/pages.js': `import { ApiError } from './errors.js';

export async function allPages(send, url) {
  const rows = [];
  for (let page = 1; ; page++) {
    const { status, body } = await send('GET', url + '?page=' + page);
    if (status >= 400) throw new ApiError(status);
    if (body.length === 0) return rows;
    rows.push(...body);
  }
}
`,
    'src/client.js': `import { ApiError } from './errors.js';
import { allPages } from './pages.js';
import { readSettings } from './settings.js';

export function createClient(send, options = {}, env = {}) {
  const { url } = readSettings(options, env);
  async function request(method, path) {
    const { status, body } = await send(method, url + path);
    if (status >= 400) throw new ApiError(status);
    return body;
  }
  return {
    get: (path) => request('GET', path),
    post: (path) => request('POST', path),
    list: (path) => allPages(send, url + path),
  };
}
`,
  },
  visible: "assert.equal(await lib.createClient(async (_, url) => ({ status: 200, body: url })).get('/a'), '/api/a')",
  hidden: `async function attempts(call, status, options, env) {
    let sent = 0;
    const client = lib.createClient(async () => (sent++, { status }), options, env);
    const error = await client[call]('/a').catch((thrown) => thrown);
    assert.deepEqual([error instanceof lib.ApiError, error.attempts], [true, sent]);
    return sent;
  }
  assert.deepEqual([await attempts('get', 500), await attempts('list', 503), await attempts('post', 500), await attempts('get', 404)], [3, 3, 1, 1]);
  assert.deepEqual([await attempts('get', 500, {}, { API_RETRIES: '4' }), await attempts('get', 500, { retries: 0 }, { API_RETRIES: '4' })], [5, 1]);
  const replies = [{ status: 200, body: [1] }, { status: 502 }, { status: 200, body: [2] }, { status: 200, body: [] }];
  assert.deepEqual(await lib.createClient(async () => replies.shift()).list('/a'), [1, 2]);
  assert.match(lib.help(), /^retries +API_RETRIES +2$/m)`,
  solution: {
    'src/settings.js': `export const readSettings = (options, env) => ({
  url: options.url || env.API_URL || '/api',
  retries: Number(options.retries ?? env.API_RETRIES ?? 2),
});
`,
    'src/errors.js': `export class ApiError extends Error {
  constructor(status, attempts) {
    super('The service answered ' + status);
    Object.assign(this, { status, attempts });
  }
}
`,
    'src/help.js': `export const help = () => ['url  API_URL  /api', 'retries  API_RETRIES  2'].join('\\n');
`,
    'src/pages.js': `export async function allPages(get, path) {
  const rows = [];
  for (let page = 1; ; page++) {
    const body = await get(path + '?page=' + page);
    if (body.length === 0) return rows;
    rows.push(...body);
  }
}
`,
    'src/client.js': `import { ApiError } from './errors.js';
import { allPages } from './pages.js';
import { readSettings } from './settings.js';
export function createClient(send, options = {}, env = {}) {
  const { url, retries } = readSettings(options, env);
  async function request(method, path, attempt = 1) {
    const { status, body } = await send(method, url + path);
    if (status >= 500 && method === 'GET' && attempt <= retries) return request(method, path, attempt + 1);
    if (status >= 400) throw new ApiError(status, attempt);
    return body;
  }
  const get = (path) => request('GET', path);
  return { get, post: (path) => request('POST', path), list: (path) => allPages(get, path) };
}
`,
  },
};
