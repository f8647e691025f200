import { createLogUpdate } from 'log-update';
import type { ShowProgress } from '../../app/batch/batch.ts';
import { batchOutput, liveTable, rowOf } from '../../app/batch/report.ts';
import { readBacklog } from '../../app/batch/requests.ts';
import { type BatchCommand, prepareBatch } from '../../app/batch/run.ts';
import type { Output } from '../../app/text/output.ts';
import { UsageError } from '../../lib/errors.ts';
import { listSome, oneLine } from '../../lib/format.ts';
import { plain } from '../../lib/style.ts';
import { findRepo } from '../../workspace/repo.ts';
import { untilInterrupted } from '../show.ts';
import { offerToIgnoreArtifacts } from '../offers.ts';

type Options = BatchCommand & { file?: string };

const FRAME_MS = 250;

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

/** A live table on a terminal, and elsewhere a line for each run as it settles. */
const showProgress: ShowProgress = async (batch, note, work) => {
  if (!process.stderr.isTTY) return work((entry) => console.error(rowOf(entry).filter(Boolean).join('  ')));
  const draw = createLogUpdate(process.stderr, { showCursor: true });
  const timer = setInterval(() => draw(liveTable(batch, note, process.stderr)), FRAME_MS);
  await work(() => {}).finally(() => {
    clearInterval(timer);
    draw.clear();
  });
};

export async function batch(options: Options, typed: string[]): Promise<Output> {
  refuseLooseWords(typed);
  const repo = await findRepo();
  const listed = options.file === undefined ? [] : await requestsInFile(options.file);
  const { requests, run } = await prepareBatch(repo, [...typed, ...listed], options);
  if (requests.length === 0) return nothingToRun(options);
  if (!options.unattended) await offerToIgnoreArtifacts(repo);
  return batchOutput(await untilInterrupted(({ signal }) => run(signal, showProgress)));
}
