import { spawn, spawnSync } from 'node:child_process';
import { hasCode, KairosError } from '../lib/errors.ts';

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  signal?: AbortSignal;
  /** Leaves the person's hooks and locale on. Never for a call in a checkout that an agent has written. */
  asUser?: boolean;
}

export interface GitResult {
  exitCode: number;
  stdout: Buffer;
  stderr: string;
}

// `--no-verify` leaves some hooks running; these switch off every program that an agent could have written.
const NO_FOREIGN_PROGRAMS = ['-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false'];

// Set when Kairos is started from a git hook, they would point every call at the user's checkout.
const INHERITED_LOCATION = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

function invocation(cwd: string, args: readonly string[], { asUser, env, signal }: GitOptions) {
  const flags = asUser ? [] : [...NO_FOREIGN_PROGRAMS, '-c', 'core.quotePath=false'];
  const steady = asUser ? {} : { GIT_OPTIONAL_LOCKS: '0', LC_ALL: 'C' };
  return [
    [...flags, ...args],
    { cwd, signal, env: { ...process.env, ...INHERITED_LOCATION, ...steady, ...env } },
  ] as const;
}

const notStarted = (cwd: string, error: Error) =>
  hasCode(error, 'ENOENT')
    ? new KairosError(`Could not start git in ${cwd}.`, 'Check that git is installed and the folder exists.')
    : error;

/** For a command's first call, when nothing else is going on: it saves a tenth of a Node start over `tryGit`. */
export function tryGitSync(cwd: string, args: readonly string[]): GitResult {
  const { error, status, stdout, stderr } = spawnSync('git', ...invocation(cwd, args, {}));
  if (error) throw notStarted(cwd, error);
  return { exitCode: status ?? 1, stdout, stderr: stderr.toString() };
}

/** Runs git and leaves the exit code to the caller. */
export function tryGit(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const child = spawn('git', ...invocation(cwd, args, options));
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
    child.on('error', (error) => reject(notStarted(cwd, error)));
    child.on('close', (exitCode) =>
      resolve({ exitCode: exitCode ?? 1, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString() }),
    );
    // Git may exit before it has read its input; its exit code tells why.
    child.stdin.on('error', () => {}).end(options.input);
  });
}

/** Git's output without its last newline. A failure throws, with git's own words. */
export async function git(cwd: string, args: readonly string[], options?: GitOptions): Promise<string> {
  const { exitCode, stdout, stderr } = await tryGit(cwd, args, options);
  if (exitCode !== 0) throw new KairosError(`git ${args[0]} failed: ${stderr.trim() || `exit code ${exitCode}`}`);
  return stdout.toString().replace(/\n$/, '');
}

const MOST_REMEMBERED = 24;
const remembered = new Map<string, Promise<string>>();

/** Shares the answer to a question that can only have one, with the next few that ask it. A failure is not kept. */
export function askOnce(question: string[], ask: () => Promise<string>): Promise<string> {
  const key = question.join('\0');
  const answer = remembered.get(key) ?? ask();
  answer.catch(() => remembered.delete(key));
  remembered.set(key, answer);
  for (const old of [...remembered.keys()].slice(0, -MOST_REMEMBERED)) remembered.delete(old);
  return answer;
}

const isId = (revision: string): boolean => /^[\da-f]{40,}$/.test(revision);

/** As `git`, for a call whose last arguments are revisions. Where they are all ids, its answer can't change, and is kept. */
export function gitAbout(cwd: string, args: readonly string[], ...revisions: string[]): Promise<string> {
  const all = [...args, '--end-of-options', ...revisions];
  return revisions.every(isId) ? askOnce([cwd, ...all], () => git(cwd, all)) : git(cwd, all);
}

/** The commit that a revision names, or undefined where it names none. */
export async function resolveCommit(cwd: string, revision: string): Promise<string | undefined> {
  const result = await tryGit(cwd, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`]);
  return result.exitCode === 0 ? result.stdout.toString().trim() : undefined;
}
