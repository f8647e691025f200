import { refuseAgents } from '../../engine/answer.ts';
import { UsageError } from '../../lib/errors.ts';
import type { Repo } from '../../lib/repo.ts';
import { wholeNumber } from '../../settings/key.ts';
import { loadSettings, type Settings } from '../../settings/settings.ts';
import { areasOf, budgetOf, parseOption, type StartingOptions } from '../options.ts';
import { type Batch, openBatch, runHere, type ShowProgress } from './batch.ts';
import { distinctRequests } from './requests.ts';

export interface BatchCommand extends StartingOptions {
  parallel?: string;
  areas?: string;
  again?: boolean;
  label?: string;
  post?: boolean;
  temporal?: string | false;
  remote?: string;
  detach?: boolean;
}

export const slotsOf = ({ parallel }: { parallel?: string }, settings: Settings): number =>
  parseOption('--parallel', parallel, wholeNumber) ?? settings.get('batch-parallel');

/** Checks the options, and gives the distinct requests, with a label's issues, and the function that runs them. */
export async function prepareBatch(repo: Repo, given: string[], options: BatchCommand) {
  refuseAgents();
  const { base, unattended, again, post, label, temporal, remote, detach } = options;
  const start = { base, unattended, again, post, areas: areasOf(options.areas), capUsd: budgetOf(options) };
  const settings = loadSettings(repo);
  const parallel = slotsOf(options, settings);
  const usesTemporal = (temporal ?? settings.get('temporal') ?? false) !== false;
  if (!usesTemporal && (detach || remote !== undefined))
    throw new UsageError(`--${detach ? 'detach' : 'remote'} is for a batch on workers.`, 'Add --temporal HOST:PORT.');
  if (usesTemporal && options.parallel !== undefined)
    throw new UsageError(
      '--parallel: with Temporal, each worker sets its own.',
      'Start them with: kairos worker --parallel N',
    );
  const issues =
    label === undefined ? [] : await (await import('../../trackers/issues.ts')).listOpenIssues(repo, settings, label);
  const requests = distinctRequests([...given, ...issues.map(({ reference }) => reference)]);

  async function run(signal: AbortSignal, show: ShowProgress): Promise<Batch> {
    const where = { temporal: temporal || undefined, remote, detach, signal, show };
    if (usesTemporal) return (await import('./fleet.ts')).runOnFleet(repo, requests, start, where);
    const batch = await openBatch(repo, requests, start);
    await show(batch, 'Ctrl-C pauses them all.', (onSettled) =>
      runHere(batch, { parallel, unattended, signal, onSettled }),
    );
    return batch;
  }
  return { requests, run };
}
