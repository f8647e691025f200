import { git, gitAbout, tryGit } from './git.ts';
import type { Repo } from '../lib/repo.ts';
import type { FileChange } from './types.ts';

// `diff-tree` ignores the user's diff settings, so its output always has the same format.
const DIFF = ['--literal-pathspecs', 'diff-tree', '-r', '--find-renames', '--no-ext-diff', '--no-textconv'];
const STATUS: Record<string, FileChange['status']> = { A: 'added', D: 'deleted', R: 'renamed' };
const NAMED_WHEN_LEFT_OUT = 50;

export const splitNul = (output: string): string[] => output.split('\0').filter(Boolean);

export async function changedFiles(repo: Repo, from: string, to: string): Promise<FileChange[]> {
  const output = await gitAbout(repo.root, [...DIFF, '-z', '--raw', '--numstat'], from, to);
  const fields = output.split('\0');
  const changes: FileChange[] = [];
  let position = 0;
  const next = () => fields[position++] ?? '';
  while (fields[position]?.startsWith(':')) {
    const status = STATUS[next().split(' ')[4]?.charAt(0) ?? ''] ?? 'modified';
    changes.push({ ...(status === 'renamed' && { from: next() }), path: next(), status, added: 0, removed: 0 });
  }
  for (const change of changes) {
    // A binary file has "-" for both counts.
    const [added, removed] = next().split('\t');
    change.added = Number(added) || 0;
    change.removed = Number(removed) || 0;
    if (change.status === 'renamed') position += 2;
  }
  return changes;
}

function fileOf(patch: string): string {
  const header = patch.slice('diff --git '.length, patch.indexOf('\n'));
  return /^rename to (.*)$/m.exec(patch)?.[1] ?? header.slice((header.length + 1) / 2).replace('b/', '');
}

/** A patch of whole files. Past `maxBytes` the largest are left out, and a last line names them. */
export async function diffText(
  repo: Repo,
  from: string,
  to: string,
  { maxBytes, paths }: { maxBytes: number; paths?: string[] },
): Promise<string> {
  if (paths?.length === 0) return '';
  const whole = await git(repo.root, [...DIFF, '--patch', '--end-of-options', from, to, '--', ...(paths ?? [])]);
  if (Buffer.byteLength(whole) <= maxBytes) return whole;

  const patches = whole.split(/(?<=\n)(?=diff --git )/).map((text) => ({ text, bytes: Buffer.byteLength(text) }));
  let total = 0;
  const leftOut = new Set(
    patches.toSorted((a, b) => a.bytes - b.bytes).filter(({ bytes }) => (total += bytes) > maxBytes),
  );
  const names = [...leftOut].slice(0, NAMED_WHEN_LEFT_OUT).map(({ text }) => fileOf(text));
  const more = leftOut.size > names.length ? ` and ${leftOut.size - names.length} more` : '';
  const kept = patches.flatMap((patch) => (leftOut.has(patch) ? [] : patch.text));
  return `${kept.join('')}\n[Left out, as the diff is over ${maxBytes} bytes: ${names.join(', ')}${more}]`;
}

export async function readFileAt(repo: Repo, commit: string, path: string): Promise<string | undefined> {
  const { exitCode, stdout } = await tryGit(repo.root, ['cat-file', 'blob', '--end-of-options', `${commit}:${path}`]);
  return exitCode === 0 ? new TextDecoder().decode(stdout) : undefined;
}

export async function listFiles(repo: Repo, commit: string): Promise<string[]> {
  return splitNul(await git(repo.root, ['ls-tree', '-r', '-z', '--name-only', '--end-of-options', commit]));
}
