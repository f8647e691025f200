import { join } from 'node:path';
import { refuseAgents } from '../../engine/answer.ts';
import type { DriveOptions, Limits } from '../../engine/attempt.ts';
import type { RunSummary } from '../../engine/summary.ts';
import { joinFleet, requireRemote } from '../../fleet/fleet.ts';
import { withClient } from '../../fleet/sdk.ts';
import { KairosError, messageOf, UsageError } from '../../lib/errors.ts';
import { once } from '../../lib/once.ts';
import type { Repo } from '../../lib/repo.ts';
import { dollars, wholeNumber } from '../../settings/key.ts';
import { loadSettings } from '../../settings/settings.ts';
import { type AnswerCache, TrackerError } from '../../trackers/http.ts';
import { fetchBranch } from '../../trackers/pulls/git.ts';
import { homeRemote, readRemote, remotesOf, requireForge } from '../../trackers/remotes.ts';
import { openForge } from '../../trackers/services/index.ts';
import { memoized } from '../../trackers/services/shared.ts';
import { requireIdentity } from '../../workspace/commits.ts';
import { tryLock } from '../../workspace/lock.ts';
import { submit } from '../batch/fleet.ts';
import { slotsOf } from '../batch/run.ts';
import { drive } from '../drive.ts';
import { parseOption } from '../options.ts';
import { openSyncedStore } from '../store.ts';
import { type DailyCap, openDailyCap } from './daily-cap.ts';
import { openJobs } from './jobs.ts';
import { isOver } from './label.ts';
import { openSavedState, StateTaken } from './saved-state.ts';
import { openWatchFiles, type Pass, type WatchFiles, watchFolder } from './state.ts';
import { type Driver, visit } from './visit.ts';

export interface WatchOptions {
  once?: boolean;
  label?: string;
  interval?: string;
  parallel?: string;
  budget?: string;
  unattended?: boolean;
  temporal?: string | false;
  remote?: string;
}

export interface WatchReport {
  issues: { issue: string; status?: string; run?: RunSummary }[];
  errors: { issue?: string; error: string }[];
}

const INTERVAL_SECONDS = 60;

const isSurvivable = (error: unknown): error is KairosError =>
  error instanceof KairosError && !(error instanceof StateTaken);

/** The forge's answers from the last pass. Only those that this pass asks for again are kept. */
function openAnswers(files: WatchFiles): AnswerCache & { save(): void } {
  type Entries = Parameters<AnswerCache['set']>[];
  const earlier = new Map(files.read<Entries>('answers'));
  const now = new Map<Entries[0][0], Entries[0][1]>();
  return {
    get: (url) => now.get(url) ?? earlier.get(url),
    set: (url, answer) => now.set(url, answer),
    save: () => void files.write('answers', [...now]),
  };
}

/** The state holds security reports, so a remote that is known to be public is refused. */
async function privateRemote(repo: Repo, typed: string): Promise<string> {
  const remote = await requireRemote(repo, typed);
  const { project } =
    (await remotesOf(repo)).find(({ name }) => name === remote) ??
    (await readRemote(repo, remote, remote).catch(() => ({ project: undefined })));
  if (project && !(await (await openForge(project, loadSettings(repo))).isPrivate()))
    throw new UsageError(
      `--remote: ${project.path} is not private, and the state holds security reports.`,
      'Name a private repo.',
    );
  return remote;
}

/** Watches the project's labelled issues until `signal` aborts, or with `once` until nothing can move. */
export async function watchProject(
  repo: Repo,
  options: WatchOptions,
  signal: AbortSignal,
  say: (line: string) => void,
): Promise<WatchReport> {
  refuseAgents();
  const first = loadSettings(repo);
  const intervalMs = (parseOption('--interval', options.interval, wholeNumber) ?? INTERVAL_SECONDS) * 1000;
  const dailyUsd = parseOption('--budget', options.budget, dollars);
  const jobs = openJobs(slotsOf(options, first), signal, say);
  const home = requireForge(homeRemote(await remotesOf(repo), first));
  await requireIdentity(repo);
  const usesTemporal = (options.temporal ?? first.get('temporal') ?? false) !== false;
  const fleet = usesTemporal
    ? await joinFleet(repo, { ...options, temporal: options.temporal || undefined })
    : undefined;
  const files = openWatchFiles(repo);
  const store = openSyncedStore(repo);
  const watchedRuns = () => files.issues().flatMap(({ run }) => (run && store.ids().includes(run) ? run : []));
  const saved =
    options.remote === undefined
      ? undefined
      : openSavedState({ repo, remote: await privateRemote(repo, options.remote) }, watchedRuns);
  const limits: Limits = new Map();
  let taken: StateTaken | undefined;

  /** A run goes on while the remote is down, and stops once another watcher has taken over. */
  const saveRuns = () =>
    saved?.save().catch((error) => {
      if (!(error instanceof StateTaken)) return say(messageOf(error));
      taken = error;
      jobs.keepOnly([]);
    });

  function driverFor(cap: DailyCap): Driver {
    async function toWorkers(only: string, { unattended, signal: stopping = signal }: DriveOptions): Promise<void> {
      if (!fleet) return;
      const known = cap.runs().filter((id) => store.ids().includes(id));
      const entries = await Promise.all(
        known.map(async (id) => ({ request: id, run: await store.summary(id), error: undefined })),
      );
      const batch = { repo, id: cap.id, entries, capUsd: cap.capUsd(), spentUsd: () => 0, runOf: async () => only };
      await withClient(fleet.address, (client) => submit(client, fleet, batch, { unattended, signal: stopping, only }));
      for (const { error } of entries) if (error) throw new KairosError(error);
    }
    return {
      include: (key, run) => cap.include(key, run),
      isDriving: jobs.has,
      start: ({ id, state }, { reason, reopening, unattended }) =>
        jobs.start(id, reason, async (stopping) => {
          const driving: DriveOptions = {
            signal: stopping,
            unattended,
            limits,
            // A person may have stopped it while it waited for a slot.
            unless: (run) => run.state === 'stopped' && state !== 'stopped',
            listeners: [(event) => void (event.type === 'step-done' && event.kind === 'agent' && saveRuns())],
          };
          if (!fleet || reopening || state === 'stopped') await drive(repo, id, driving, reopening);
          await toWorkers(id, driving);
          await saveRuns();
        }),
    };
  }

  async function runPass(): Promise<WatchReport> {
    const settings = loadSettings(repo);
    const answers = openAnswers(files);
    const forge = await openForge(home.project, settings, signal, answers);
    const { watching } = forge;
    if (!watching) throw new UsageError('kairos watch works with GitHub, GitLab and Gitea.');
    const cap = openDailyCap(repo, files, dailyUsd ?? settings.get('watch-budget'));
    const pass: Pass = {
      repo,
      settings,
      store,
      home,
      forge,
      watching,
      signal,
      say,
      label: options.label ?? settings.get('watch-label'),
      unattended: options.unattended,
      openPulls: once(() => watching.openPulls()),
      tipOf: memoized((branch: string) => fetchBranch(repo, home.name, branch, signal)),
      isAtCap: cap.isReached,
      async save(issue) {
        if (files.saveIssue(issue)) await saved?.save();
      },
    };
    await store.refresh();
    const labelled = (await watching.labelledIssues(pass.label)).sort((a, b) => Number(a.key) - Number(b.key));
    const report: WatchReport = { issues: [], errors: [] };
    for (const { key, version } of labelled) {
      try {
        const { run, status } = await visit(pass, driverFor(cap), files.issue(key), version);
        report.issues.push({ issue: `#${key}`, status, run });
      } catch (error) {
        // One issue's failure doesn't stop the pass, unless every other would meet it too.
        if (!isSurvivable(error) || (error instanceof TrackerError && error.isOutage)) throw error;
        report.errors.push({ issue: `#${key}`, error: error.message });
        say(`#${key}: ${error.message}`);
      }
    }
    const isLabelled = ({ key }: { key: string }) => labelled.some((each) => each.key === key);
    jobs.keepOnly(files.issues().flatMap((issue) => (isLabelled(issue) && issue.lastLabel?.counts && issue.run) || []));
    for (const issue of files.issues())
      if (!isLabelled(issue) && (await isOver(pass, issue.run))) files.forget(issue.key);
    answers.save();
    return report;
  }

  const release = tryLock(join(watchFolder(repo), 'lock'));
  if (!release) throw new KairosError('Another kairos watch is running in this clone.');
  let report: WatchReport = { issues: [], errors: [] };
  try {
    await saved?.restore();
    for (let passes = 0; !signal.aborted; passes++) {
      let waitMs = intervalMs;
      try {
        report = await runPass();
      } catch (error) {
        if (signal.aborted) break;
        // A bad token or setting shows in the first pass. Later, an outage only delays the next one.
        if (!isSurvivable(error) || (options.once ? jobs.isIdle() : passes === 0)) throw error;
        say(messageOf(error));
        waitMs = Math.max(waitMs, (error instanceof TrackerError && error.retryAfterMs) || 0);
      }
      if (taken) throw taken;
      if (options.once && jobs.isIdle()) break;
      await jobs.wait(waitMs);
    }
  } finally {
    await jobs.close();
    release();
  }
  return report;
}
