import type { Output } from '../../app/text/output.ts';
import { type WatchOptions, watchProject } from '../../app/watch/watch.ts';
import { EXIT } from '../../lib/errors.ts';
import { formatDollars } from '../../lib/format.ts';
import { bold, columns, plain } from '../../lib/style.ts';
import { findRepo } from '../../workspace/repo.ts';
import { untilInterrupted } from '../show.ts';

export async function watch(options: WatchOptions): Promise<Output> {
  const repo = await findRepo();
  const say = (line: string) => console.error(plain(line));
  if (!options.once) say('Watching the labelled issues. Ctrl-C pauses their runs.');
  const report = await untilInterrupted(({ signal }) => watchProject(repo, options, signal, say));
  const rows = report.issues.map(({ issue, run, status = 'no run' }) => [
    issue,
    run?.id ?? '',
    run ? formatDollars(run.costUsd) : '',
    plain(status),
  ]);
  return {
    json: report,
    text:
      rows.length > 0 ? columns([['ISSUE', 'RUN', 'COST', 'NOW'].map(bold), ...rows]) : 'No open issue has the label.',
    exitCode: report.errors.length > 0 ? EXIT.failed : EXIT.ok,
  };
}
