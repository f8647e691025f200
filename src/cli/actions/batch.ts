import { type BatchOptions, openBatch } from '../../app/batch/batch.ts';
import { runHere } from '../../app/batch/local.ts';
import { batchOutput, watching } from '../../app/batch/report.ts';
import { distinctRequests, readBacklog } from '../../app/batch/requests.ts';
import { refuseAgents } from '../../engine/answer.ts';
import { messageOf, UsageError } from '../../lib/errors.ts';
import { listSome, oneLine } from '../../lib/format.ts';
import { wholeNumber } from '../../settings/key.ts';
import { loadSettings, type Settings } from '../../settings/settings.ts';
import { findRepo } from '../../workspace/repo.ts';
import type { Repo } from '../../lib/repo.ts';
import { untilInterrupted } from '../attend.ts';
import type { Output } from '../../app/text/output.ts';
import { offerToIgnoreArtifacts } from '../offers.ts';
import { budgetOf, type StartingOptions } from '../../app/options.ts';
import { plain } from '../../lib/style.ts';
import { areasOf } from '../../app/options.ts';

interface Options extends StartingOptions {
  file?: string;
  parallel?: string;
  areas?: string;
  again?: boolean;
  label?: string;
  post?: boolean;
  temporal?: string | false;
  remote?: string;
  detach?: boolean;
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

async function requestsInFile(file: string): Promise<string[]> {
  const { requests, leftOut } = await readBacklog(file);
  for (const [why, lines] of Object.entries(leftOut)) {
    const quoted = lines.map((line) => `"${oneLine(line, 40)}"`);
    process.stderr.write(`${plain(`Left out (${why}): ${listSome(quoted, 3)}`)}\n`);
  }
  return requests;
}

async function requestsOf(
  repo: Repo,
  settings: Settings,
  { file, label }: Options,
  typed: string[],
): Promise<string[]> {
  const listed = file === undefined ? [] : await requestsInFile(file);
  const issues =
    label === undefined ? [] : await (await import('../../trackers/issues.ts')).listOpenIssues(repo, settings, label);
  return distinctRequests([...typed, ...listed, ...issues.map(({ reference }) => reference)]);
}

function nothingToRun({ file, label }: Options): Output {
  // A nightly job that finds its label empty has not failed.
  if (label !== undefined)
    return {
      json: { runs: [], queued: [], errors: [], costUsd: 0 },
      text: `No open issue has the label "${plain(label)}".`,
    };
  throw new UsageError(
    file === undefined ? 'There is nothing to run.' : `${file} holds no request.`,
    `Name the work: kairos batch '#12' "Add a --json flag", or -f FILE, or --label NAME`,
  );
}

async function here(repo: Repo, requests: string[], start: BatchOptions, parallel: number): Promise<Output> {
  const opened = await openBatch(repo, requests, start);
  await untilInterrupted(({ signal }) =>
    watching(opened, 'Ctrl-C pauses them all.', (onSettled) =>
      runHere(opened, { parallel, unattended: start.unattended, signal, onSettled }),
    ),
  );
  return batchOutput(opened);
}

async function onWorkers(repo: Repo, requests: string[], start: BatchOptions, options: Options): Promise<Output> {
  if (options.parallel !== undefined)
    throw new UsageError(
      '--parallel: with Temporal, each worker sets its own.',
      'Start them with: kairos worker --parallel N',
    );
  const { runOnFleet } = await import('../../app/batch/fleet.ts');
  const { temporal, remote, detach } = options;
  const where = { temporal: temporal || undefined, remote, detach };
  return batchOutput(await untilInterrupted(({ signal }) => runOnFleet(repo, requests, start, { ...where, signal })));
}

export async function batch(options: Options, typed: string[]): Promise<Output> {
  refuseAgents();
  refuseLooseWords(typed);
  const { base, unattended, again, post } = options;
  const start = { base, unattended, again, post, areas: areasOf(options.areas), capUsd: budgetOf(options) };
  const repo = await findRepo();
  const settings = loadSettings(repo);
  const parallel = slotsOf(options, settings);
  const usesTemporal = (options.temporal ?? settings.get('temporal') ?? false) !== false;
  if (!usesTemporal && (options.detach || options.remote !== undefined))
    throw new UsageError(
      `--${options.detach ? 'detach' : 'remote'} is for a batch on workers.`,
      'Add --temporal HOST:PORT.',
    );
  const requests = await requestsOf(repo, settings, options, typed);
  if (requests.length === 0) return nothingToRun(options);
  if (!unattended) await offerToIgnoreArtifacts(repo);
  return usesTemporal ? onWorkers(repo, requests, start, options) : here(repo, requests, start, parallel);
}
