import { join } from 'node:path';
import { KairosError } from '../lib/errors.ts';
import { recordDirectory } from '../lib/paths.ts';
import { splitNul } from '../workspace/changes.ts';
import { type GitResult, git, tryGit } from '../workspace/git.ts';
import { withLock } from '../workspace/lock.ts';
import type { Repo } from '../lib/repo.ts';
import { coalesced } from './coalesced.ts';

/** Outside `refs/heads`, so that no ordinary clone, fetch or CI job picks them up. */
export const FLEET_REFS = 'refs/kairos-fleet';

export interface Remote {
  repo: Repo;
  /** Its name or URL. */
  remote: string;
}

/** By path. */
export type Files = Map<string, Buffer>;

/** Another machine has moved the ref that was to be pushed. */
export class PushRejected extends KairosError {}

const TRANSFER_MS = 600_000;
const FLAGS = {
  'ls-remote': [],
  fetch: ['--quiet', '--prune', '--no-prune-tags', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules'],
  push: ['--porcelain', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'],
};

function tryOnRemote({ repo, remote }: Remote, command: keyof typeof FLAGS, refs: string[]): Promise<GitResult> {
  const options = { env: { GIT_TERMINAL_PROMPT: '0' }, signal: AbortSignal.timeout(TRANSFER_MS) };
  return tryGit(repo.root, [command, ...FLAGS[command], remote, ...refs], options);
}

const failure = (command: string, why: string) =>
  new KairosError(`git ${command} failed on the fleet's remote: ${why.trim()}`);

export async function readRemote(remote: Remote, command: 'ls-remote' | 'fetch', refs: string[]): Promise<string> {
  const { exitCode, stdout, stderr } = await tryOnRemote(remote, command, refs);
  if (exitCode !== 0) throw failure(command, stderr);
  return stdout.toString();
}

const pushers = new WeakMap<Remote, { waiting: string[]; flush: () => Promise<GitResult> }>();

/** Sets a ref on the remote, never by force, or deletes it. A push costs much the same for many refs, so callers share one. */
export async function pushRef(remote: Remote, ref: string, commit = ''): Promise<void> {
  const waiting: string[] = [];
  const pusher = pushers.get(remote) ?? {
    waiting,
    flush: coalesced(() => tryOnRemote(remote, 'push', waiting.splice(0))),
  };
  pushers.set(remote, pusher);
  pusher.waiting.push(`${commit}:${ref}`);
  const { stdout, stderr } = await pusher.flush();
  const rows = stdout
    .toString()
    .split('\n')
    .map((line) => line.split('\t'));
  const [flag, , summary = ''] = rows.find(([, refspec]) => refspec?.endsWith(`:${ref}`)) ?? ['!'];
  if (summary.startsWith('[rejected]')) throw new PushRejected('Another machine has pushed there first.');
  if (flag === '!') throw failure('push', `${summary} ${stderr}`);
}

/** Fetches refs or patterns under the same names, and gives the commit of each. */
export async function fetchRefs(remote: Remote, ...patterns: string[]): Promise<[ref: string, commit: string][]> {
  const { repo } = remote;
  const refspecs = patterns.map((pattern) => `+${pattern}:${pattern}`);
  // Two fetches of one ref fail on each other's lock, and one may prune what another has yet to read.
  const lines = await withLock(join(recordDirectory(repo), 'fetch.lock'), async () => {
    await readRemote(remote, 'fetch', refspecs);
    const prefixes = patterns.map((pattern) => pattern.replace(/\*$/, ''));
    return git(repo.root, ['for-each-ref', '--format=%(refname) %(objectname)', ...prefixes]);
  });
  return lines.split('\n').flatMap((line) => (line ? [line.split(' ') as [string, string]] : []));
}

const quoted = (path: string) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/** A commit of exactly these files, on no branch. */
export function commitFiles(repo: Repo, files: Files, parents: string[]): Promise<string> {
  const draft = `${FLEET_REFS}/draft`;
  const links = [...new Set(parents)].map((parent, index) => `${index === 0 ? 'from' : 'merge'} ${parent}\n`);
  const script = [
    `commit ${draft}\nmark :1\ncommitter Kairos <kairos@localhost> now\ndata 0\n${links.join('')}deleteall\n`,
    ...[...files].flatMap(([path, content]) => [`M 644 inline ${quoted(path)}\ndata ${content.length}\n`, content]),
    `\nget-mark :1\nreset ${draft}\n`,
  ];
  const input = Buffer.concat(script.map((part) => Buffer.from(part)));
  return git(repo.root, ['fast-import', '--quiet', '--date-format=now'], { input });
}

async function readBlobs(repo: Repo, ids: string[]): Promise<Buffer[]> {
  const input = ids.map((id) => `${id}\n`).join('');
  const { exitCode, stdout, stderr } = await tryGit(repo.root, ['cat-file', '--batch=%(objectsize)'], { input });
  if (exitCode !== 0) throw new KairosError(`git cat-file failed: ${stderr.trim()}`);
  let end = -1;
  return ids.map(() => {
    const start = stdout.indexOf('\n', end + 1) + 1;
    end = start + Number(stdout.toString('utf8', end + 1, start));
    return stdout.subarray(start, end);
  });
}

/** The files of a commit that differ from an earlier one's, or all of them, and the paths that are gone. */
export async function filesIn(repo: Repo, commit: string, since?: string): Promise<{ files: Files; gone: string[] }> {
  const from = since ?? (await git(repo.root, ['hash-object', '-t', 'tree', '--stdin']));
  const fields = splitNul(await git(repo.root, ['diff-tree', '-r', '-z', from, commit]));
  const changes = fields.flatMap((field, index) => {
    const [, , , blob = '', status] = field.split(' ');
    return index % 2 === 0 ? { path: fields[index + 1] ?? '', blob, isGone: status === 'D' } : [];
  });
  const astray = changes.find(({ path }) => path.split('/').includes('..'));
  if (astray) throw new KairosError(`${commit} holds ${astray.path}, which leads out of its folder.`);
  const present = changes.filter(({ isGone }) => !isGone);
  const blobs = await readBlobs(
    repo,
    present.map(({ blob }) => blob),
  );
  return {
    files: new Map(present.map(({ path }, index) => [path, blobs[index] ?? Buffer.alloc(0)])),
    gone: changes.filter(({ isGone }) => isGone).map(({ path }) => path),
  };
}
