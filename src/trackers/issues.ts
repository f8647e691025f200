import { extname } from 'node:path';
import { asMaterial, type Material } from '../engine/attachments.ts';
import { KairosError, UsageError } from '../lib/errors.ts';
import type { Settings } from '../settings/settings.ts';
import type { Repo } from '../lib/repo.ts';
import { hasStatus } from './http.ts';
import { nameOf, SIZE_LABEL, sizeIn, type TrackedIssue } from './link.ts';
import { jiraConfig } from './logins.ts';
import type { Reference } from './reference.ts';
import { homeRemote, projectPath, remotesOf, requireForge, sameProject } from './remotes.ts';
import { openTracker } from './services/index.ts';
import { NoSuchProject } from './services/jira.ts';
import { allSites, JIRA_LOGIN, jiraSite, locate, unknownSite } from './sites.ts';
import type { Attachment, IssueAddress, ListedIssue, Project, RemoteIssue, Tracker } from './types.ts';

export interface ReadIssue {
  issue: TrackedIssue;
  title: string;
  material: Material[];
}

const MOST_ATTACHMENTS = 10;
const MOST_ATTACHMENT_BYTES = 3_750_000;
/** The description and the attached text each go into every agent's brief. */
const MOST_TEXT = 100_000;

const onJira = (site: string, key: string): IssueAddress => ({ site, path: key.replace(/-\d+$/, ''), key });

async function addressOfUrl(typed: string): Promise<IssueAddress> {
  const url = URL.parse(typed);
  const found = url && locate(await allSites(), url);
  if (!found) throw unknownSite(url?.host ?? typed);
  const { site, path } = found;
  const jiraKey = /(?:\/browse\/|selectedIssue=|\/issues\/)([A-Z]\w+-\d+)/.exec(typed)?.[1];
  if (site.service === 'jira' && jiraKey) return onJira(site.web, jiraKey);
  const [, project = '', key] = /^(.+?)(?:\/-)?\/(?:issues|work_items)\/(\d+)/.exec(path) ?? [];
  if (site.service !== 'jira' && key && projectPath(project)) return { site: site.web, path: project, key };
  throw new UsageError(`${typed} is not the address of an issue.`);
}

/** Throws a `UsageError` where nothing says which tracker the reference is on. */
async function addressOf(
  { text, url, jiraKey, number = '', path }: Reference,
  home: () => Project,
): Promise<IssueAddress> {
  if (url) return addressOfUrl(url);
  if (!jiraKey) return { ...home(), ...(path && projectPath(path) && { path }), key: number };
  const site = await jiraSite();
  if (site) return onJira(site.web, jiraKey);
  throw new UsageError(`${text} looks like a Jira issue, and no Jira is set up.`, JIRA_LOGIN);
}

async function fetchAttachment(tracker: Tracker, { name, url }: Attachment): Promise<Material | string> {
  try {
    const { content, mediaType } = await tracker.download(url, MOST_ATTACHMENT_BYTES);
    if (mediaType === 'text/html' && !/\.html?$/.test(name)) return `${name}: it is behind a sign-in page.`;
    const extension = extname(name) ? '' : `.${mediaType.replace(/.*\//, '')}`;
    return asMaterial(`${name}${extension}`.replace(/[^\p{L}\p{N}.-]+/gu, '_'), content);
  } catch (error) {
    if (error instanceof KairosError) return `${name}: ${error.message}`;
    throw error;
  }
}

/** An attachment that can't be fetched is named in the brief, and does not stop the run. */
async function fetchAttachments(tracker: Tracker, attachments: Attachment[]) {
  const distinct = [...new Map(attachments.map((each) => [each.url.replace(/\?.*/, ''), each])).values()];
  const fetched = await Promise.all(distinct.slice(0, MOST_ATTACHMENTS).map((each) => fetchAttachment(tracker, each)));
  const material: Material[] = [];
  const unread = distinct
    .slice(MOST_ATTACHMENTS)
    .map(({ name }) => `${name}: only the first ${MOST_ATTACHMENTS} are read.`);
  let room = MOST_TEXT;
  for (const each of fetched) {
    if (typeof each === 'string') unread.push(each);
    else if (each.mediaType !== 'text/plain') material.push(each);
    else if (each.content.length > room) unread.push(`${each.name}: it is too much text.`);
    else {
      room -= each.content.length;
      material.push(each);
    }
  }
  return { material, unread };
}

/** The description comes last, so that its pipeline section ends where it does on the tracker. */
function textOf({ title, url, labels, parent, description }: RemoteIssue, unread: string[]): string {
  const facts = [
    `Title: ${title}`,
    `Address: ${url}`,
    ...(labels.length > 0 ? [`Labels: ${labels.join(', ')}`] : []),
    ...(parent ? [`Part of: ${nameOf(parent)} ${parent.title}`] : []),
    ...unread.map((why) => `Attachment not read: ${why}`),
  ];
  const head = facts.map((line) => line.replace(/\s+/g, ' ').replaceAll('<!--', '&lt;!--')).join('\n');
  return `${head}\n\n${description.replace(/\r\n?/g, '\n').trim() || '(The issue has no description.)'}`;
}

export async function readIssue(
  address: IssueAddress,
  isOwn: boolean,
  settings: Settings,
): Promise<ReadIssue | undefined> {
  const tracker = await openTracker(address, settings);
  const remote = await tracker.readIssue(address.key);
  if (!remote) return undefined;
  // The issue has moved, and its new number would name a different issue in this project.
  if (remote.key !== address.key && /^\d+$/.test(remote.key))
    throw new UsageError(`It has moved to ${remote.url}.`, 'Use that address.');
  if (remote.description.length > MOST_TEXT) {
    const size = `Its description has ${remote.description.length} characters, and may have at most ${MOST_TEXT}, since every agent reads it.`;
    throw new UsageError(size, 'Move the long material into a file of the repo.');
  }
  const { material, unread } = await fetchAttachments(tracker, remote.attachments);
  const { key, url, title, parent, labels } = remote;
  const reference = isOwn ? nameOf(remote) : `${address.path}#${key}`;
  const issue: TrackedIssue = {
    reference,
    text: textOf(remote, unread),
    // The right to push to another project counts for nothing in this one.
    trusted: isOwn && remote.canPush,
    sizeLabel: labels.map(sizeIn).find(Boolean),
    epic: parent && nameOf(parent),
    link: {
      address: { ...address, key },
      url,
      isOwn,
      parent,
      sizeLabels: labels.filter((label) => SIZE_LABEL.test(label)),
      unread,
    },
  };
  return { issue, title, material };
}

/** The first of these references that names an issue. An issue that can't be read is an error. */
export async function readFirstIssue(
  repo: Repo,
  settings: Settings,
  references: Reference[],
): Promise<ReadIssue | undefined> {
  const remotes = await remotesOf(repo);
  const home = homeRemote(remotes, settings);
  for (const reference of references) {
    const { text, certain, jiraKey, url } = reference;
    const address = await addressOf(reference, () => requireForge(home).project).catch((error) => {
      if (certain || !(error instanceof UsageError)) throw error;
    });
    if (!address) continue;
    const isOwn = !/^\d+$/.test(address.key) || sameProject(home?.project, address);
    try {
      const found = await readIssue(address, isOwn, settings);
      if (found) return found;
      if (certain)
        throw new UsageError('It is a pull request.', `To review it: kairos review '${url ?? `#${address.key}`}'`);
    } catch (error) {
      if (!(error instanceof KairosError)) throw error;
      if (!certain && (jiraKey ? error instanceof NoSuchProject : reference.path && hasStatus(error, 404))) continue;
      const hint = [error.hint, !certain && 'If you do not mean that issue, put it in backticks, or give --no-issue.'];
      const Failure = error instanceof UsageError ? UsageError : KairosError;
      throw new Failure(`Could not read ${text}. ${error.message}`, hint.filter(Boolean).join('\n') || undefined);
    }
  }
  return undefined;
}

async function issueProject(repo: Repo, settings: Settings): Promise<Project> {
  const home = homeRemote(await remotesOf(repo), settings);
  const hasOwnIssues = home?.project && home.project.site !== 'https://bitbucket.org';
  const path = settings.get('jira-project') ?? (hasOwnIssues ? undefined : (await jiraConfig()).project?.key);
  if (!path) return requireForge(home).project;
  const site = await jiraSite();
  if (site) return { site: site.web, path };
  throw new UsageError(`The project's issues are in Jira, as ${path}, and no Jira is set up.`, JIRA_LOGIN);
}

/** The project's open issues with a label, oldest first. Each `reference` is a request that `startRun` takes. */
export async function listOpenIssues(
  repo: Repo,
  settings: Settings,
  label: string,
): Promise<(ListedIssue & { reference: string })[]> {
  const tracker = await openTracker(await issueProject(repo, settings), settings);
  return (await tracker.openIssues(label)).map((issue) => ({ ...issue, reference: nameOf(issue) }));
}
