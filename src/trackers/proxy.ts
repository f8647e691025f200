import { EnvHttpProxyAgent, fetch } from 'undici';

function proxyIn(name: string): string {
  const address = process.env[name.toLowerCase()] || process.env[name] || '';
  return address && !address.includes('://') ? `http://${address}` : address;
}

const dispatcher = new EnvHttpProxyAgent({ httpProxy: proxyIn('HTTP_PROXY'), httpsProxy: proxyIn('HTTPS_PROXY') });

/** Node's own fetch ignores HTTPS_PROXY, HTTP_PROXY and NO_PROXY. */
export const fetchThroughProxy = (url: URL, init: RequestInit) =>
  fetch(url, { ...(init as object), dispatcher }) as Promise<unknown> as Promise<Response>;
