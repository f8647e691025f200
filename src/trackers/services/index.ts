import type { Settings } from '../../settings/settings.ts';
import type { AnswerCache, Connection } from '../http.ts';
import { allSites, unknownSite } from '../sites.ts';
import type { Forge, Project, Tracker } from '../types.ts';
import { bitbucket } from './bitbucket.ts';
import { gitea } from './gitea.ts';
import { github } from './github.ts';
import { gitlab } from './gitlab.ts';
import { jira } from './jira.ts';

const SERVICES = { github, gitlab, gitea, bitbucket, jira };

export async function openTracker(
  project: Project,
  settings: Settings,
  signal?: AbortSignal,
  answers?: AnswerCache,
): Promise<Tracker | Forge> {
  const site = (await allSites()).find(({ web }) => web === project.site);
  if (!site) throw unknownSite(project.site);
  const listed = new Set(settings.get('can-push').map((name) => name.replace(/^@/, '').toLowerCase()));
  const isListed: Connection['isListed'] = (...ids) =>
    ids.some((id) => id !== undefined && listed.has(id.toLowerCase()));
  const timeoutMs = settings.get('tracker-timeout') * 1000;
  return SERVICES[site.service]({ site, timeoutMs, isListed, signal, answers }, project.path);
}

export async function openForge(...args: Parameters<typeof openTracker>): Promise<Forge> {
  const tracker = await openTracker(...args);
  if ('openDraft' in tracker) return tracker;
  throw unknownSite(args[0].site);
}
