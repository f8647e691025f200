import { statSync } from 'node:fs';
import { basename, relative, resolve } from 'node:path';
import { refuseAgents } from '../engine/answer.ts';
import { carriedBy } from '../engine/record.ts';
import { openStore } from '../engine/store.ts';
import { withSession } from '../flows/drive.ts';
import { normalized, parseAdr } from '../flows/track/rules/adr.ts';
import { ADR_FOLDER, isAdrPath } from '../flows/track/rules/layout.ts';
import { checkoutFiles, type Files, filesAt, trackIds } from '../flows/track/steps/files.ts';
import { readAdr, type Reading, readTrack } from '../flows/track/steps/read.ts';
import { findTrack, openRuns } from '../flows/track/steps/runs.ts';
import { openTasks, type Phase, type TrackInput } from '../flows/track/track.ts';
import { UsageError } from '../lib/errors.ts';
import { readText } from '../lib/files.ts';
import { splitFrontmatter } from '../lib/markdown.ts';
import type { Repo } from '../lib/repo.ts';
import { titleOf } from '../lib/slug.ts';
import { loadSettings } from '../settings/settings.ts';
import { quote } from '../workspace/commands/quote.ts';
import { realPath } from '../workspace/disk.ts';
import { resolveCommit } from '../workspace/git.ts';
import { baseCommit, createRunRecord } from './create.ts';
import { type Move, moveRun } from './drive.ts';
import { nameFrom } from './name.ts';
import { checkRequest, checkText, MOST_REQUEST_BYTES, type StartOptions } from './start.ts';

export interface TrackOptions extends Omit<StartOptions, 'flow' | 'areas' | 'request'> {
  only?: Phase;
  /** Runs the duplication check, whatever the settings say. */
  dry?: boolean;
}

function readOwnAdr(path: string): string {
  const file = statSync(path, { throwIfNoEntry: false });
  if (!file?.isFile()) throw new UsageError(`--adr: there is no file ${path}.`);
  if (file.size > MOST_REQUEST_BYTES)
    throw new UsageError(`--adr: ${path} is ${file.size} bytes, and may be at most ${MOST_REQUEST_BYTES}.`);
  const text = normalized(readText(path) ?? '');
  if (/[\0\ufffd]/.test(text)) throw new UsageError(`--adr: ${path} is not UTF-8 text.`, 'Save it as UTF-8.');
  if (!text.trim()) throw new UsageError(`--adr: ${path} is empty.`, 'Leave out --adr to have one drafted.');
  const { problem, hasBadHead } = parseAdr(text);
  if (hasBadHead) throw new UsageError(`--adr: ${path}: ${problem}`);
  return text;
}

function unused(name: string, isTaken: (name: string) => boolean): string {
  for (let number = 1; ; number++) {
    const numbered = number === 1 ? name : `${name}-${number}`;
    if (!isTaken(numbered)) return numbered;
  }
}

/** The path of the track's ADR. An ADR from outside the ADR folder is copied in under an unused name. */
function adrPathFor(repo: Repo, files: Files, id: string, given: string | undefined): string {
  const inRepo = given && relative(repo.root, realPath(resolve(given)));
  if (inRepo && isAdrPath(inRepo)) return inRepo;
  const taken = [...files.list(ADR_FOLDER), ...checkoutFiles(repo).list(ADR_FOLDER)];
  const name = given ? nameFrom(basename(given).replace(/\.\w+$/, '')) : id;
  return `${ADR_FOLDER}/${unused(name, (each) => taken.includes(`${each}.md`))}.md`;
}

function modesOf(repo: Repo, { dry, only }: TrackOptions): Pick<TrackInput, 'dry' | 'lean'> {
  const settings = loadSettings(repo);
  return {
    dry: only === 'dry' || (!only && (dry ?? settings.get('track-dry'))),
    lean: !settings.get('track-thorough'),
  };
}

const record = (repo: Repo, input: TrackInput, title: string, options: TrackOptions) =>
  createRunRecord(repo, loadSettings(repo), {
    ...options,
    flow: 'track',
    input,
    name: `track_${input.id}`,
    title,
    base: input.base,
  });

/** Creates the run of a new track, and returns the run's id. With no request, the ADR's title is used. */
export async function startTrack(
  repo: Repo,
  options: TrackOptions & { request: string; adr?: string },
): Promise<string> {
  const adrText = options.adr === undefined ? undefined : readOwnAdr(options.adr);
  const typed = options.request.trim();
  // A mistyped subcommand must not start a paid run.
  if (/^[a-z-]+$/.test(typed) && adrText === undefined)
    throw new UsageError(
      `"${typed}" is no command of kairos track, and too short for a request.`,
      'See: kairos track --help',
    );
  const asked = typed || titleOf(splitFrontmatter(adrText ?? '').body);
  if (!asked)
    throw new UsageError('The request is empty.', 'Say what you want: kairos track "Keep money in whole cents"');
  const request = checkRequest(asked);
  const base = await baseCommit(repo, options.base);
  const files = await filesAt(repo, base);
  const title = titleOf(request);
  const taken = [...trackIds(files), ...(await openRuns(repo)).keys()];
  const id = unused(nameFrom(title), (each) => taken.includes(each));
  const adr = adrPathFor(repo, files, id, options.adr);
  const committed = await readAdr(files, adr);
  // The branch gets its own, approved copy. Git could not merge that with one that the base lacks.
  if (checkoutFiles(repo).list(ADR_FOLDER).includes(basename(adr)) && committed.text !== adrText)
    throw new UsageError(
      `--adr: ${adr} is not committed as it stands, so the track could not be merged.`,
      `Commit it first: git add ${quote(adr)} && git commit ${quote(adr)}`,
    );
  const opening = { title, request, adr, adrText, approvedText: committed.approval?.text };
  return record(repo, { id, base, opening, only: options.only, ...modesOf(repo, options) }, title, options);
}

/** The command of an earlier phase that has not been done yet, if there is one. */
function missingFor(only: Phase | undefined, reading: Reading): string | undefined {
  const { spec, catalogues, plan, unreadable } = reading.documents;
  const stages = [
    ['spec', 'spec-design', spec],
    ['types', 'type-design', catalogues[0]],
    ['plan', 'impl-plan', plan],
    ['implementation', 'implement', openTasks(reading).length === 0],
  ] as const;
  for (const [phase, command, isDone] of only && unreadable.length === 0 ? stages : []) {
    if (phase === only) break;
    if (!isDone) return command;
  }
  return undefined;
}

/** The last phase of a track that has no code yet. A diagnosis redoes the phases up to it, and starts no later one. */
function designReached({ documents: { catalogues, plan } }: Reading): Phase | undefined {
  if (!plan) return catalogues[0] ? 'types' : 'spec';
  return plan.tasks.some(({ status }) => status === 'done') ? undefined : 'plan';
}

/**
 * Goes on with a track: on its last run's branch while that is unmerged, and otherwise in a new run from the checkout's
 * commit.
 */
export async function continueTrack(
  repo: Repo,
  name: string | undefined,
  options: TrackOptions & Pick<TrackInput, 'advice' | 'finding'>,
): Promise<Move> {
  refuseAgents();
  if (options.finding?.trim() === '')
    throw new UsageError('The finding is empty.', 'Say what is wrong: kairos track diagnose "Refunds round down"');
  const [advice, finding] = [options.advice, options.finding].map(checkText);
  const head = await baseCommit(repo, options.base);
  const runs = options.base === undefined ? await openRuns(repo) : new Map<string, never>();
  const id = await findTrack(name, trackIds(await filesAt(repo, head)), runs);
  const run = runs.get(id);
  if (run && run.state !== 'done')
    throw new UsageError(
      `The track's run, ${run.id}, is ${run.state}.`,
      `Finish it first: kairos resume --run ${run.id}`,
    );

  const reading = await readTrack(await filesAt(repo, run?.head ?? head), id);
  const only = finding ? designReached(reading) : options.only;
  const missing = missingFor(only, reading);
  if (missing)
    throw new UsageError(`The track ${id} is not ready for that phase.`, `First: kairos track ${missing} ${id}`);
  const { about } = reading.documents;
  const since = about && (only === 'review' || only === 'dry') ? await resolveCommit(repo.root, about.base) : undefined;
  const input: TrackInput = { id, base: run?.base ?? head, only, advice, finding, since, ...modesOf(repo, options) };
  if (!run) return moveRun(repo, await record(repo, input, about?.title ?? id, options));
  const usd = options.budgetUsd;
  if (usd) await withSession(repo, run.id, [], async (session) => session.append({ type: 'budget-set', usd }));
  const carried = carriedBy(await openStore(repo).record(run.id), 'track');
  return moveRun(repo, run.id, { flow: 'track', input: { ...input, carried } });
}

/** `spec-design` takes one word as the name of a track to revise, and more as the request for a new one. */
export async function designSpec(
  repo: Repo,
  options: TrackOptions & { request: string; adr?: string; advice?: string },
): Promise<Move> {
  const typed = options.request.trim();
  if (options.adr === undefined && !/\s/.test(typed))
    return continueTrack(repo, typed || undefined, { ...options, only: 'spec' });
  return moveRun(
    repo,
    await startTrack(repo, { ...options, request: `${typed} ${options.advice ?? ''}`, only: 'spec' }),
  );
}
