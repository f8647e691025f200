import { workFolders } from '../artifacts/background.ts';
import { refuseAgents } from '../engine/answer.ts';
import { restoreArtifacts } from '../engine/artifact-files.ts';
import type { Material } from '../engine/attachments.ts';
import type { Area } from '../flows/feature/rules/pipeline.ts';
import { MissingText, UsageError } from '../lib/errors.ts';
import type { Repo } from '../lib/repo.ts';
import { titleOf } from '../lib/slug.ts';
import { loadSettings, type Settings } from '../settings/settings.ts';
import type { ReadIssue } from '../trackers/issues.ts';
import { openOutbox } from '../trackers/posting/outbox.ts';
import { referencesIn } from '../trackers/reference.ts';
import { baseCommit, createRunRecord } from './create.ts';
import { nameFrom } from './name.ts';
import { HAS_RESULT, matchName, openSyncedStore } from './store.ts';

/** The size is limited because a request goes into every agent's brief. */
export const MOST_REQUEST_BYTES = 100_000;

export function requireRequestSize(bytes: number): void {
  if (bytes <= MOST_REQUEST_BYTES) return;
  throw new UsageError(
    `The request is ${bytes} bytes, and may be at most ${MOST_REQUEST_BYTES}, since every agent reads it.`,
    'Commit the long material to the repo, and name its path in the request.',
  );
}

export function checkRequest(typed: string): string {
  requireRequestSize(Buffer.byteLength(typed));
  if (typed.includes('\0')) throw new UsageError('The request is not UTF-8 text.', 'Save it as UTF-8.');
  const request = typed.replace(/\r\n?/g, '\n').trim();
  if (!request)
    throw new MissingText(
      'The request is empty.',
      'Say what you want: kairos run "Add a --json flag to the report command"',
    );
  return request;
}

/** Checks text that a person may leave out. */
export const checkText = (typed: string | undefined): string | undefined =>
  typed?.trim() ? checkRequest(typed) : undefined;

export interface StartOptions {
  request: string;
  /** `impact` and `triage` run that one role on the request. */
  flow?: 'feature' | 'impact' | 'triage';
  base?: string;
  areas?: Area[];
  material?: Material[];
  unattended?: boolean;
  budgetUsd?: number;
  /** False where nothing in the request is to be taken for an issue. */
  issue?: boolean;
  /** A person's yes or no to posting on the issue. Without one, the settings decide. */
  post?: boolean;
  /** The issue, where the caller has read it already. */
  read?: ReadIssue;
}

async function issueIn(repo: Repo, settings: Settings, request: string) {
  const references = referencesIn(request);
  if (references.length === 0) return undefined;
  return (await import('../trackers/issues.ts')).readFirstIssue(repo, settings, references);
}

/** Creates a run for a request or an issue, and returns its id. */
export async function startRun(
  repo: Repo,
  { flow = 'feature', areas, material = [], ...options }: StartOptions,
): Promise<string> {
  refuseAgents();
  const typed = checkRequest(options.request);
  const settings = loadSettings(repo);
  const base = await baseCommit(repo, options.base);
  const { unattended, budgetUsd, post } = options;
  const read = options.read ?? (options.issue === false ? undefined : await issueIn(repo, settings, typed));
  if (post && !read)
    throw new UsageError('--post: the request names no issue to post on.', "Name one: kairos run '#42' --post");
  const issue = read?.issue;
  const request = issue && !/\s/.test(typed) ? `Work on issue ${issue.reference}.` : typed;
  // An issue of another project names the run only if the request is nothing but its reference.
  const subject = read && (read.issue.link.isOwn || request !== typed) ? read : undefined;
  const title = titleOf(subject?.title ?? request);
  const prefix = subject?.issue.link.address.key.replace(/^\d+$/, 'issue-$&') ?? 'feature';
  const id = await createRunRecord(repo, settings, {
    flow,
    input: { request, base, areas, issue },
    name: `${prefix}_${nameFrom(title)}`,
    title,
    base,
    unattended,
    budgetUsd,
    material: [...material, ...(read?.material ?? [])],
  });
  if (issue && post !== undefined) openOutbox(repo, id).setConsent(post ? 'yes' : 'no');
  return id;
}

const PROJECT_JOBS = {
  context: { title: 'Survey of the project' },
  improve: { title: 'Proposals from the lessons' },
  audit: { title: 'Dependency audit' },
  retro: { title: 'Retrospective of', isAboutRun: true },
};

export type ProjectJob = keyof typeof PROJECT_JOBS;

async function folderToLearnFrom(repo: Repo, name: string | undefined): Promise<string> {
  const store = openSyncedStore(repo);
  const all = [...new Set([...workFolders(repo), ...store.ids()])];
  const folder = name === undefined ? (await store.find(name, HAS_RESULT)).id : await matchName(name, all);
  restoreArtifacts(repo, folder);
  return folder;
}

/** Creates a run of an agent that needs no request, and returns its id. `name` is the run that `retro` looks back on. */
export async function startProjectJob(
  repo: Repo,
  flow: ProjectJob,
  options: Omit<StartOptions, 'request'>,
  name?: string,
): Promise<string> {
  const job = PROJECT_JOBS[flow];
  const folder = 'isAboutRun' in job ? await folderToLearnFrom(repo, name) : '';
  const base = await baseCommit(repo, options.base);
  const run = { flow, input: { base, folder }, name: `project_${flow}`, title: `${job.title} ${folder}`.trim() };
  return createRunRecord(repo, loadSettings(repo), { ...run, base, budgetUsd: options.budgetUsd });
}
