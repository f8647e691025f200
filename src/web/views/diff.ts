import { changedFiles, diffText } from '../../workspace/changes.ts';
import type { Repo } from '../../lib/repo.ts';
import type { FileChange } from '../../workspace/types.ts';

export interface DiffLine {
  kind: 'hunk' | 'same' | 'added' | 'removed';
  text: string;
  /** The text in pieces, each with its syntax class or none. */
  pieces?: [text: string, syntax?: string][];
  /** Its number in the file before the change, and after. */
  before?: number;
  after?: number;
}

export interface DiffFile extends FileChange {
  lines: DiffLine[];
  /** What there is to say besides its lines, or in place of them. */
  note?: string;
}

const MOST_DIFF_BYTES = 4_000_000;

function linesOf(patch: string): DiffLine[] {
  let [before, after] = [0, 0];
  const start = patch.indexOf('\n@@ ');
  return (start === -1 ? [] : patch.slice(start).split('\n')).flatMap((line): DiffLine | DiffLine[] => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      return { kind: 'hunk', text: line };
    }
    const text = line.slice(1).replace(/\r$/, '');
    if (line.startsWith('+')) return { kind: 'added', text, after: after++ };
    if (line.startsWith('-')) return { kind: 'removed', text, before: before++ };
    return line.startsWith(' ') ? { kind: 'same', text, before: before++, after: after++ } : [];
  });
}

/** Git quotes a name that holds a quote, a backslash, a tab or a line break, and does so as JSON does. */
const asGitWrites = (name: string) => (JSON.stringify(name) === `"${name}"` ? name : JSON.stringify(name));

function noteOn(patches: string[]): string | undefined {
  const [patch] = patches;
  if (patch === undefined) return 'Too large to show here. See it with kairos diff.';
  if (/^Binary files /m.test(patch)) return 'A binary file.';
  const mode = /^old mode (\d+)\nnew mode (\d+)/m.exec(patch);
  return mode ? `Its mode changes from ${mode[1]} to ${mode[2]}.` : undefined;
}

export async function diffOf(repo: Repo, from: string, to: string): Promise<DiffFile[]> {
  const [changes, text] = await Promise.all([
    changedFiles(repo, from, to),
    diffText(repo, from, to, { maxBytes: MOST_DIFF_BYTES }),
  ]);
  // A file that becomes a link has two patches.
  const byHeader = new Map<string, string[]>();
  for (const patch of text.split(/(?<=\n)(?=diff --git )/)) {
    const header = patch.slice(0, patch.indexOf('\n'));
    byHeader.set(header, [...(byHeader.get(header) ?? []), patch]);
  }
  return changes.map((change) => {
    const names = [`a/${change.from ?? change.path}`, `b/${change.path}`].map(asGitWrites);
    const patches = byHeader.get(`diff --git ${names.join(' ')}`) ?? [];
    return { ...change, lines: patches.flatMap(linesOf), note: noteOn(patches) };
  });
}
