import { setTimeout as sleep } from 'node:timers/promises';
import { KairosError, messageOf } from '../lib/errors.ts';
import { formatDuration, oneLine } from '../lib/format.ts';
import type { Site } from './types.ts';

export class TrackerError extends KairosError {
  constructor(
    message: string,
    hint: string | undefined,
    /** 0 where no answer came. A rate limit is 429, however the service says it. */
    readonly status: number,
    readonly retryAfterMs?: number,
  ) {
    super(message, hint);
  }

  /** Whether every other request to the site would fail now too. */
  get isOutage(): boolean {
    return [0, 401, 429].includes(this.status) || this.status >= 500;
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]): error is TrackerError =>
  error instanceof TrackerError && statuses.includes(error.status);

/** For `catch`: gives undefined on these statuses. */
export const unless =
  (...statuses: number[]) =>
  (error: unknown): undefined => {
    if (!hasStatus(error, ...statuses)) throw error;
    return undefined;
  };

/** By address, the last answer and its ETag. GitHub does not count a request that it answers with "not modified". */
export type AnswerCache = Pick<Map<string, { etag: string; link: string | null; body: string }>, 'get' | 'set'>;

export interface Connection {
  site: Site;
  timeoutMs: number;
  /** Whether the person's `can-push` setting names an account, by any of its ids. */
  isListed: (...ids: (string | undefined)[]) => boolean;
  signal?: AbortSignal;
  answers?: AnswerCache;
}

export type Client = ReturnType<typeof openClient>;

const RETRIES = 2;
const LONGEST_WAIT_MS = 10_000;
const WRITE_GAP_MS = 1000;
/** What GitHub asks for after a secondary rate limit that names no time. */
const SECONDARY_LIMIT_MS = 60_000;
const MOST_REDIRECTS = 5;
const MOST_PAGES = 200;
const TAIL_CHARACTERS = 200_000;

/** As in gh, requests to localhost bypass the proxy. */
async function fetchFor({ hostname }: URL): Promise<(url: URL, init: RequestInit) => Promise<Response>> {
  const hasProxy = Object.entries(process.env).some(([name, value]) => value && /^https?_proxy$/i.test(name));
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
  return hasProxy && !isLocal ? (await import('./proxy.ts')).fetchThroughProxy : fetch;
}

function retryAfterMs({ headers }: Response): number | undefined {
  const after = headers.get('retry-after');
  const reset = headers.get('x-ratelimit-remaining') === '0' && headers.get('x-ratelimit-reset');
  const until = after ? Date.parse(after) : reset ? Number(reset) * 1000 : Number.NaN;
  const ms = after && /^\d+$/.test(after) ? Number(after) * 1000 : until - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

/** The service's own words, from any of the shapes that the services give an error. */
function reasonIn(text: string): string {
  const words = (value: unknown): unknown[] =>
    typeof value === 'object' && value ? Object.values(value).flatMap(words) : [value];
  try {
    const { message, error, errors, errorMessages } = JSON.parse(text);
    return oneLine(words([message, error, errorMessages, errors]).filter(Boolean).join('; '), 300);
  } catch {
    return '';
  }
}

async function refusal(response: Response, { login, service }: Site, hasToken: boolean): Promise<TrackerError> {
  const { host } = new URL(response.url);
  const reason = reasonIn(await response.text().catch(() => ''));
  const asked = retryAfterMs(response);
  const isLimit =
    (response.status === 403 && (asked !== undefined || /rate limit/i.test(reason))) ||
    (response.status === 422 && /submitted too quickly/i.test(reason));
  const status = isLimit ? 429 : response.status;
  const wait = asked ?? (status === 429 && service === 'github' ? SECONDARY_LIMIT_MS : undefined);
  const noToken = `No token was found for ${host}. ${login}`;
  const causes: Record<number, [string, string]> = {
    401: [hasToken ? 'does not accept the token' : 'asks for a token', login],
    403: ['does not allow it', hasToken ? "Check the token's scopes, and your rights in the project." : noToken],
    404: ['does not have it, or hides it from you', hasToken ? 'Check the name, and what the token may see.' : noToken],
    410: ['no longer has it', ''],
    429: ['is limiting requests', `Try again ${wait ? `in ${formatDuration(wait)}` : 'in a minute'}.`],
  };
  const [cause, hint] = causes[status] ?? (status >= 500 ? ['is failing', 'Try again later.'] : ['refuses it', '']);
  const message = `${host} ${cause} (${response.status}${reason ? `: ${reason}` : ''}).`;
  return new TrackerError(message, hint || undefined, status, wait);
}

let nextWriteAt = 0;

/** GitHub's own servers ask for a second between writes. */
async function pauseBetweenWrites({ service, api }: Site, path: string): Promise<void> {
  if (service !== 'github' || api.endsWith('/v3') || path.endsWith('/graphql')) return;
  const wait = Math.max(0, nextWriteAt - Date.now());
  nextWriteAt = Date.now() + wait + WRITE_GAP_MS;
  await sleep(wait);
}

/** Paths are below the API's address, and a whole address is taken as it is. With `cache`, a GET is conditional. */
export function openClient(
  { site, timeoutMs, signal }: Connection,
  headers: Record<string, string> = {},
  cache?: AnswerCache,
) {
  const ownOrigins = [site.api, site.web].map((address) => new URL(address).origin);
  let authorization: Promise<string | undefined> | undefined;
  const urlOf = (path: string) => new URL(/^https?:/.test(path) ? path : `${site.api}/${path}`);

  /** Follows redirects itself, so that the token goes only to the site's own origins. Only a download may leave them. */
  async function exchange(first: URL, init: RequestInit, isFile: boolean): Promise<Response> {
    const token = await (authorization ??= site.authorization());
    if (token && /[^ -~]/.test(token))
      throw new TrackerError(`The token for ${first.host} holds a character that no token has.`, site.login, 401);
    for (let url = first, hops = 0; hops <= MOST_REDIRECTS; hops++) {
      const isOwn = ownOrigins.includes(url.origin);
      if (!isOwn && !isFile)
        throw new TrackerError(
          `${new URL(site.api).host} points to ${url.origin}, which your token is not for.`,
          site.login,
          0,
        );
      const known = init.method ? undefined : cache?.get(url.href);
      const sent = {
        ...(known && { 'if-none-match': known.etag }),
        'user-agent': 'kairos',
        ...(!isFile && { accept: 'application/json', ...headers }),
        ...(init.body !== undefined && { 'content-type': 'application/json' }),
        ...(isOwn && token && { authorization: token }),
      };
      const response = await (await fetchFor(url))(url, { ...init, headers: sent, redirect: 'manual' });
      const etag = cache && response.ok && !init.method && response.headers.get('etag');
      const answer = etag
        ? { etag, link: response.headers.get('link'), body: await response.text() }
        : response.status === 304 && known;
      if (answer) {
        cache?.set(url.href, answer);
        return new Response(answer.body, { headers: answer.link ? { link: answer.link } : {} });
      }
      if (response.ok) return response;
      const location = response.status < 400 && response.headers.get('location');
      if (!location) throw await refusal(response, site, Boolean(token));
      await response.body?.cancel();
      url = new URL(location, url);
    }
    throw new TrackerError(`${first.host} redirects without end.`, undefined, 0);
  }

  async function request<T>(path: string, init: RequestInit, read: (response: Response) => Promise<T>, isFile = false) {
    const url = urlOf(path);
    for (let retries = 0; ; retries++) {
      const timeout = AbortSignal.timeout(timeoutMs);
      try {
        const signals = AbortSignal.any(signal ? [timeout, signal] : [timeout]);
        return await read(await exchange(url, { ...init, signal: signals }, isFile));
      } catch (error) {
        if (!(error instanceof KairosError)) {
          const cause =
            timeout.aborted || signal?.aborted ? 'in time' : `(${messageOf((error as Error).cause ?? error)})`;
          throw new TrackerError(`${url.host} did not answer ${cause}.`, 'Check your connection, then try again.', 0);
        }
        // A write is retried only after a rate limit. After any other failure it may have been stored.
        if (!hasStatus(error, 429, ...(init.method ? [] : [502, 503, 504]))) throw error;
        const wait = error.retryAfterMs ?? 500 * 2 ** retries;
        if (retries === RETRIES || wait > LONGEST_WAIT_MS) throw error;
        await sleep(wait, undefined, { signal }).catch(() => Promise.reject(error));
      }
    }
  }

  async function json<T>(response: Response): Promise<T> {
    const text = await response.text();
    try {
      return JSON.parse(text || 'null');
    } catch {
      const hint = `Check that ${site.api} is the address of its API, with no sign-in page before it.`;
      throw new TrackerError(`${new URL(site.api).host} answered with something other than JSON.`, hint, 0);
    }
  }

  return {
    get: <T>(path: string) => request(path, {}, json<T>),
    /** Undefined where it is missing, or the token may not read it. */
    getIfAllowed: <T>(path: string) => request(path, {}, json<T>).catch(unless(401, 403, 404)),
    async send<T>(method: 'POST' | 'PUT' | 'PATCH' | 'DELETE', path: string, body?: unknown): Promise<T> {
      await pauseBetweenWrites(site, path);
      return request(path, { method, body: JSON.stringify(body) }, json<T>);
    },
    /** Every item of a list that is paged by Link header or by `next`. `key` names a page's field with the items. */
    async all<T>(path: string, key?: string): Promise<T[]> {
      const pages: T[][] = [];
      for (let next: string | undefined = path; next; ) {
        if (pages.length === MOST_PAGES) throw new KairosError(`The list at ${path} has over ${MOST_PAGES} pages.`);
        next = await request<string | undefined>(next, {}, async (response) => {
          const page = await json<{ next?: string; [key: string]: unknown } | null>(response);
          pages.push(((key ? page?.[key] : page) ?? []) as T[]);
          return /<([^>]+)>;\s*rel="next"/.exec(response.headers.get('link') ?? '')?.[1] ?? page?.next;
        });
      }
      return pages.flat();
    },
    download: (url: string, mostBytes: number) => {
      async function read({ body, headers }: Response) {
        const chunks: Uint8Array[] = [];
        let size = 0;
        for await (const chunk of body ?? []) {
          size += chunk.length;
          if (size > mostBytes) throw new KairosError(`It is over ${mostBytes} bytes.`);
          chunks.push(chunk);
        }
        return { content: Buffer.concat(chunks), mediaType: headers.get('content-type')?.split(';')[0] ?? '' };
      }
      return request(url, {}, read, true);
    },
    /** The end of a text of any length. */
    tail(path: string) {
      async function read({ body }: Response) {
        let text = '';
        for await (const chunk of body?.pipeThrough(new TextDecoderStream()) ?? [])
          text = (text + chunk).slice(-TAIL_CHARACTERS);
        return text;
      }
      return request(path, {}, read, true);
    },
  };
}
