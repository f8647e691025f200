import { openBatch } from '../../batch/batch.ts';
import { runHere } from '../../batch/local.ts';
import { batchOutput, watching } from '../../batch/report.ts';
import { distinctRequests, requestsInFile } from '../../batch/requests.ts';
import { refuseAgents } from '../../engine/answer.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { wholeNumber } from '../../settings/key.ts';
import { loadSettings, type Settings } from '../../settings/settings.ts';
import { findRepo } from '../../workspace/repo.ts';
import { untilInterrupted } from '../attend.ts';
import type { Output } from '../command.ts';
import { offerToIgnoreArtifacts } from '../offers.ts';
import { budgetOf, type StartingOptions } from '../request.ts';
import { areasOf } from './run.ts';

interface Options extends StartingOptions {
  file?: string;
  parallel?: string;
  areas?: string;
  again?: boolean;
}

export function slotsOf({ parallel }: { parallel?: string }, settings: Settings): number {
  try {
    return parallel === undefined ? settings.get('batch-parallel') : wholeNumber(parallel);
  } catch (error) {
    throw new UsageError(`--parallel: ${messageOf(error)}`);
  }
}

/** `kairos run fix the login` is one request. Typed after `batch`, it would be three. */
function refuseLooseWords(typed: string[]): void {
  const word = typed.length > 1 && typed.find((each) => /^\p{Script=Latin}+$/u.test(each));
  if (word)
    throw new UsageError(
      `"${word}" would be a request of its own.`,
      'Put each request in quotes: kairos batch "Fix the login" "Add a logout button"',
    );
}

export async function batch(options: Options, typed: string[]): Promise<Output> {
  refuseAgents();
  refuseLooseWords(typed);
  const { file, base, unattended, again } = options;
  const start = { base, unattended, again, areas: areasOf(options.areas), capUsd: budgetOf(options) };
  const repo = await findRepo();
  const parallel = slotsOf(options, loadSettings(repo));
  const requests = distinctRequests([...typed, ...(file === undefined ? [] : await requestsInFile(file))]);
  if (requests.length === 0)
    throw new UsageError(
      file === undefined ? 'There is nothing to run.' : `${file} holds no request.`,
      `Name the work: kairos batch '#12' "Add a --json flag", or -f FILE`,
    );
  if (!unattended) await offerToIgnoreArtifacts(repo);

  const opened = await openBatch(repo, requests, start);
  await untilInterrupted(({ signal }) =>
    watching(opened, 'Ctrl-C pauses them all.', (onSettled) =>
      runHere(opened, { parallel, unattended, signal, onSettled }),
    ),
  );
  return batchOutput(opened);
}
