import { UsageError } from '../lib/errors.ts';
import { ghHosts, ghToken, glabConfig, glabToken, jiraConfig, jiraKeychainToken, netrcPassword } from './logins.ts';
import type { Site } from './types.ts';

// The one place that ties a token to a host. It reads the person's variables and logins, and nothing of the repo.

const variable = (...names: string[]) => names.map((name) => process.env[name]?.trim()).find(Boolean);
const bearer = (token: string | undefined) => token && `Bearer ${token}`;
const basic = (user: string, token: string) => `Basic ${Buffer.from(`${user}:${token}`).toString('base64')}`;
const hostOf = (address: string) => new URL(address).host;

/** A host or an address as people give it: with or without a scheme, a subpath or a final slash. */
function addressOf(typed: string, source: string, scheme = 'https'): string {
  const url = URL.parse(typed.includes('://') ? typed : `${scheme}://${typed}`);
  if (url && /^https?:$/.test(url.protocol)) return `${url.origin}${url.pathname}`.replace(/\/+$/, '');
  throw new UsageError(`${source}: "${typed}" is not a host or an address, such as git.example.com.`);
}

function addressIn(...names: string[]): string | undefined {
  const name = names.find((candidate) => variable(candidate));
  return name && addressOf(variable(name) ?? '', name);
}

async function githubSites(): Promise<Site[]> {
  const named = addressIn('GH_HOST');
  const isHosted = (web: string) => /^https:\/\/(github\.com|[\w-]+\.ghe\.com)$/.test(web);
  const hostedTokenIsFor = named && isHosted(named) ? named : 'https://github.com';
  function inVariables(web: string): string | undefined {
    if (web === hostedTokenIsFor) return variable('GH_TOKEN', 'GITHUB_TOKEN');
    return web === named ? variable('GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN') : undefined;
  }
  const loggedIn = (await ghHosts()).map((host) => addressOf(host, "gh's hosts.yml"));
  return [named ?? [], 'https://github.com', loggedIn].flat().map((web) => ({
    service: 'github',
    web,
    api: isHosted(web) ? `https://api.${hostOf(web)}` : `${web}/api/v3`,
    authorization: async () => bearer(inVariables(web) ?? (loggedIn.includes(web) ? await ghToken(hostOf(web)) : '')),
    login: `Run "gh auth login --hostname ${hostOf(web)}", or set ${isHosted(web) ? 'GH_TOKEN' : 'GH_HOST and GH_ENTERPRISE_TOKEN'}.`,
  }));
}

async function gitlabSites(): Promise<Site[]> {
  const { hosts = {}, host: preferred } = await glabConfig();
  const fromLogin = (host: string, address = host) =>
    addressOf(address, "glab's config.yml", hosts[host]?.api_protocol || undefined);
  const tokenIsFor = addressIn('GITLAB_HOST', 'GITLAB_URI', 'GL_HOST') ?? fromLogin(preferred || 'gitlab.com');
  const addresses = [tokenIsFor, ...Object.keys(hosts).map((host) => fromLogin(host)), 'https://gitlab.com'];
  return addresses.map((web) => {
    const host = web.replace(/^\w+:\/\//, '');
    const isNamed = web === tokenIsFor;
    const apiHost = hosts[host]?.api_host;
    const api = (isNamed && addressIn('GITLAB_API_HOST')) || (apiHost ? fromLogin(host, apiHost) : web);
    const inVariables = isNamed ? variable('GITLAB_TOKEN', 'GITLAB_ACCESS_TOKEN', 'OAUTH_TOKEN') : undefined;
    return {
      service: 'gitlab',
      web,
      api: `${api}/api/v4`,
      authorization: async () => bearer(inVariables ?? (await glabToken(host))),
      login: `Run "glab auth login --hostname ${host}", or set GITLAB_HOST and a GITLAB_TOKEN with the scope "api".`,
    };
  });
}

function giteaSites(): Site[] {
  const web = addressIn('GITEA_HOST');
  if (!web) return [];
  const authorization = async () => bearer(variable('GITEA_TOKEN'));
  return [{ service: 'gitea', web, api: `${web}/api/v1`, authorization, login: 'Set GITEA_TOKEN.' }];
}

function bitbucketSite(): Site {
  const [user, token] = [variable('BITBUCKET_USER'), variable('BITBUCKET_TOKEN')];
  return {
    service: 'bitbucket',
    web: 'https://bitbucket.org',
    api: addressIn('BITBUCKET_API_URL') ?? 'https://api.bitbucket.org/2.0',
    authorization: async () => (user && token ? basic(user, token) : bearer(token)),
    login:
      'Set BITBUCKET_USER to your email and BITBUCKET_TOKEN to an API token, or BITBUCKET_TOKEN alone to an access token. App passwords no longer work.',
  };
}

export const JIRA_LOGIN =
  'Run "jira init", or set JIRA_SERVER, JIRA_LOGIN and JIRA_API_TOKEN. For a personal access token, leave JIRA_LOGIN out.';

export async function jiraSite(): Promise<Site | undefined> {
  const config = await jiraConfig();
  const configured = config.server && addressOf(config.server, "jira-cli's .config.yml");
  const web = addressIn('JIRA_SERVER') ?? configured;
  if (!web) return undefined;
  const saved = web === configured ? config : {};
  const login = variable('JIRA_LOGIN') ?? saved.login;
  const installation = variable('JIRA_INSTALLATION') ?? saved.installation;
  const isCloud = installation
    ? /^cloud$/i.test(installation)
    : /\.(atlassian\.(net|com)|jira\.com)$/.test(hostOf(web));
  return {
    service: 'jira',
    web,
    api: `${web}/rest/api/${isCloud ? 3 : 2}`,
    async authorization() {
      const token =
        variable('JIRA_API_TOKEN') ??
        saved.api_token ??
        netrcPassword(hostOf(web), login) ??
        (saved.login && (await jiraKeychainToken(saved.login)));
      const isBearer = /^bearer$/i.test(variable('JIRA_AUTH_TYPE') ?? saved.auth_type ?? '');
      return token && login && !isBearer ? basic(login, token) : bearer(token);
    },
    login: JIRA_LOGIN,
  };
}

/** Those that the person has named come before the others at the same address. */
export async function forgeSites(): Promise<Site[]> {
  const [github, gitlab] = await Promise.all([githubSites(), gitlabSites()]);
  return [...giteaSites(), ...github, ...gitlab, bitbucketSite()];
}

export async function allSites(): Promise<Site[]> {
  const [forges, jira] = await Promise.all([forgeSites(), jiraSite()]);
  return jira ? [jira, ...forges] : forges;
}

/** The site that an address belongs to, and the path below it. An SSH address has no web port and no subpath. */
export function locate(sites: Site[], url: URL): { site: Site; path: string } | undefined {
  const isWeb = /^https?:$/.test(url.protocol);
  const matches = sites.flatMap((site) => {
    const web = new URL(site.web);
    const subpath = isWeb ? web.pathname.replace(/\/?$/, '/') : '/';
    const [host, wanted] = isWeb ? [url.host, web.host] : [url.hostname.toLowerCase(), web.hostname];
    const isOnSite = [wanted, `www.${wanted}`, `ssh.${wanted}`, `altssh.${wanted}`].includes(host);
    return isOnSite && url.pathname.startsWith(subpath) ? { site, path: url.pathname.slice(subpath.length) } : [];
  });
  return matches.toSorted((a, b) => a.path.length - b.path.length)[0];
}

export function unknownSite(host: string): UsageError {
  return new UsageError(
    `Kairos does not know what ${host} is, and sends no token to a host that you have not named.`,
    'Log in to it with gh, glab or jira-cli, or name it in GH_HOST, GITLAB_HOST, GITEA_HOST or JIRA_SERVER.',
  );
}
