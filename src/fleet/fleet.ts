import { KairosError, messageOf, UsageError } from '../lib/errors.ts';
import { readText } from '../lib/files.ts';
import type { Repo } from '../lib/repo.ts';
import { plain } from '../lib/style.ts';
import { writeFile } from '../lib/write-file.ts';
import { temporalAddress } from '../settings/keys/batch.ts';
import { loadSettings } from '../settings/settings.ts';
import { tryGit } from '../workspace/git.ts';
import { pullRuns } from './checkpoint.ts';
import { fleetFile } from './joined.ts';
import { commitFiles, FLEET_REFS, pushRef, readRemote, type Remote } from './remote.ts';

/** The workers of one repo: the Temporal server that hands out its runs, and the git remote that stores them. */
export interface Fleet extends Remote {
  address: string;
  /** The task queue that all its workers share. */
  queue: string;
}

export interface FleetOptions {
  temporal?: string;
  remote?: string;
}

const ID_REF = `${FLEET_REFS}/id`;

function savedFleet(repo: Repo): Fleet | undefined {
  const text = readText(fleetFile(repo));
  return text === undefined ? undefined : { ...JSON.parse(text), repo };
}

/** Clones know a remote by many addresses, so the fleet is named after a commit that the first clone pushes there. */
async function queueOf(remote: Remote): Promise<string> {
  const read = async () => (await readRemote(remote, 'ls-remote', [ID_REF])).slice(0, 12);
  if (!(await read())) {
    const commit = await commitFiles(remote.repo, new Map([['id', Buffer.from(crypto.randomUUID())]]), []);
    await pushRef(remote, ID_REF, commit).catch(async (error) => {
      if (!(await read())) throw error;
    });
  }
  return `kairos-${await read()}`;
}

export async function requireRemote(repo: Repo, remote: string | undefined): Promise<string> {
  if (remote === undefined)
    throw new UsageError(
      "Workers keep each run's record on a git remote, and whoever can read it there can read its security reports.",
      'Name a private one: --remote NAME, or "temporal-remote: NAME" in ~/.kairos-cfg/config',
    );
  const known = (await tryGit(repo.root, ['remote'])).stdout.toString().split('\n').filter(Boolean);
  if (known.includes(remote) || /^[^-].*[/:]|^\//.test(remote)) return remote;
  throw new UsageError(`This repo has no remote "${remote}".`, `Add it: git remote add ${remote} <url>`);
}

function checkedAddress(typed: string): string {
  try {
    return temporalAddress(typed);
  } catch (error) {
    throw new UsageError(`--temporal: ${messageOf(error)}`);
  }
}

/** The fleet that the flags name, or else the settings, or else the last command. The clone remembers it. */
export async function joinFleet(repo: Repo, options: FleetOptions = {}): Promise<Fleet> {
  const settings = loadSettings(repo);
  const saved = savedFleet(repo);
  const address = options.temporal ? checkedAddress(options.temporal) : (settings.get('temporal') ?? saved?.address);
  if (!address)
    throw new UsageError(
      'No Temporal server is named.',
      'Give --temporal HOST:PORT, or set "temporal" in ~/.kairos-cfg/config',
    );
  const remote = await requireRemote(repo, options.remote ?? settings.get('temporal-remote') ?? saved?.remote);
  const queue = await queueOf({ repo, remote });
  writeFile(fleetFile(repo), JSON.stringify({ address, remote, queue }));
  return { repo, address, remote, queue };
}

/** The fleet that this clone's runs are on. A new clone finds it by the settings. */
export async function currentFleet(repo: Repo): Promise<Fleet> {
  const saved = savedFleet(repo);
  if (saved) return saved;
  if (loadSettings(repo).get('temporal')) return joinFleet(repo);
  throw new KairosError(
    'This clone knows no Temporal server.',
    'Name it: set "temporal" and "temporal-remote" in ~/.kairos-cfg/config',
  );
}

let lastFault: string | undefined;

/** If the remote can't be reached, this warns once and leaves the runs as they were. */
export async function refreshFromFleet(repo: Repo, isJoined: boolean): Promise<void> {
  try {
    if (isJoined || loadSettings(repo).get('temporal')) await pullRuns(await currentFleet(repo));
    lastFault = undefined;
  } catch (error) {
    if (messageOf(error) !== lastFault)
      console.error(plain(`The workers' runs may be out of date here. ${messageOf(error)}`));
    lastFault = messageOf(error);
  }
}
