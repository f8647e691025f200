import { workFolders } from '../../artifacts/background.ts';
import { restoreArtifacts } from '../../engine/artifact-files.ts';
import { baseCommit } from '../../app/base.ts';
import { createRunRecord } from '../../app/create.ts';
import { startRun } from '../../app/start.ts';
import { HAS_RESULT, matchName, openSyncedStore } from '../../app/store.ts';
import { loadSettings } from '../../settings/settings.ts';
import { findRepo } from '../../workspace/repo.ts';
import type { Repo } from '../../lib/repo.ts';
import { attendRun } from '../attend.ts';
import type { Output } from '../../app/text/output.ts';
import { budgetOf, type RequestOptions, readRequest, type StartingOptions } from '../../app/options.ts';

const onRequest =
  (flow: 'impact' | 'triage') => async (options: RequestOptions & { issue?: boolean }, words: string[]) => {
    const start = await readRequest(options, words);
    const repo = await findRepo();
    return attendRun(repo, await startRun(repo, { ...start, flow, issue: options.issue }), options);
  };

async function onProject(
  repo: Repo,
  flow: 'context' | 'retro' | 'improve' | 'audit',
  title: string,
  options: StartingOptions,
  folder = '',
): Promise<Output> {
  const base = await baseCommit(repo, options.base);
  const run = { flow, input: { base, folder }, name: `project_${flow}`, title, base, budgetUsd: budgetOf(options) };
  return attendRun(repo, await createRunRecord(repo, loadSettings(repo), run), options);
}

export const impact = onRequest('impact');
export const triage = onRequest('triage');
export const context = async (options: StartingOptions) =>
  onProject(await findRepo(), 'context', 'Survey of the project', options);
export const improve = async (options: StartingOptions) =>
  onProject(await findRepo(), 'improve', 'Proposals from the lessons', options);
export const audit = async (options: StartingOptions) =>
  onProject(await findRepo(), 'audit', 'Dependency audit', options);

export async function retro(options: StartingOptions, name: string | undefined): Promise<Output> {
  const repo = await findRepo();
  const store = openSyncedStore(repo);
  const folder =
    name === undefined
      ? (await store.find(name, HAS_RESULT)).id
      : await matchName(name, [...new Set([...workFolders(repo), ...store.ids()])]);
  restoreArtifacts(repo, folder);
  return onProject(repo, 'retro', `Retrospective of ${folder}`, options, folder);
}
