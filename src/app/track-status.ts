import { type Chain, type Color, describeColors, LINKS, type Signal, worstOf } from '../flows/track/rules/chain.ts';
import { cachedChain } from '../flows/track/steps/cached-chain.ts';
import { checkoutFiles, type Files, filesAt, trackIds } from '../flows/track/steps/files.ts';
import { findTrack, openRuns } from '../flows/track/steps/runs.ts';
import { EXIT } from '../lib/errors.ts';
import { oneLine } from '../lib/format.ts';
import type { Repo } from '../lib/repo.ts';
import { blue, bold, dim, plain, red, yellow } from '../lib/style.ts';
import type { Output } from './text/output.ts';

/** A chain, with the run on whose branch it was read, and what has changed in each ADR since its approval. */
type Shown = Chain & { run?: string; isDone?: boolean; changes: Record<string, string> };

const PAINT: Record<Color, (text: string) => string> = { red, yellow, blue };

function describeChain({ track, title, color, run, isDone, signals, changes }: Shown, all = false): string {
  const lineOf = ({ id, color, why, text, restsOn }: Signal) =>
    [
      `    ${PAINT[color](color.padEnd(6))} ${plain(oneLine(`${id}: ${why ?? text}`, 400))}`,
      all && restsOn.length > 0 ? dim(plain(oneLine(`← ${restsOn.join(', ')}`)).replace(/^/, ' ')) : '',
      Object.hasOwn(changes, id) ? `\n${plain(changes[id] ?? '').replace(/^/gm, '           ')}` : '',
    ].join('');
  const links = Object.entries(LINKS).flatMap(([link, label]) => {
    const own = signals.filter((signal) => signal.link === link);
    if (own.length === 0) return [];
    return [
      `  ${label.padEnd(24)} ${PAINT[worstOf(own)](describeColors(own))}`,
      ...own.filter(({ why }) => all || why).map(lineOf),
    ];
  });
  return [
    `${bold(plain(track))}${title === track ? '' : ` ${plain(oneLine(title))}`}${run ? dim(` (on the branch of ${run})`) : ''}`,
    ...links,
    ...(color === 'blue'
      ? []
      : [
          `  To have this judged, built or put right: kairos ${run && !isDone ? `resume --run ${run}` : `track continue ${plain(track)}`}`,
        ]),
  ].join('\n');
}

// What computes signals is loaded only when the cache has no answer.
const readChain = async (files: Files, id: string) =>
  (await import('../flows/track/steps/read.ts')).readChain(files, id);

export async function status(
  repo: Repo,
  name?: string,
  options: { strict?: boolean; all?: boolean } = {},
): Promise<Output> {
  const checkout = checkoutFiles(repo);
  const [committed, runs] = [trackIds(checkout), await openRuns(repo)];
  const wanted = name === undefined ? undefined : await findTrack(name, committed, runs);
  const places = [...committed.map((id) => [id, undefined] as const), ...runs];

  const tracks: Shown[] = [];
  for (const [id, run] of places.filter(([id]) => wanted === undefined || id === wanted)) {
    const chain = run
      ? await readChain(await filesAt(repo, run.head ?? run.base), id)
      : await cachedChain(repo, checkout, id, (files) => readChain(files, id));
    tracks.push({ ...chain, run: run?.id, isDone: run && run.state === 'done' });
  }
  const blocks = tracks.some(({ color }) => color === 'red' || (options.strict && color === 'yellow'));
  return {
    json: { tracks },
    text: tracks.map((track) => describeChain(track, options.all)).join('\n\n') || 'This repo has no tracks yet.',
    exitCode: blocks ? EXIT.failed : EXIT.ok,
  };
}
