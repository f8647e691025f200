import type { Tone } from '../../../app/document/tone.ts';
import type { Gap } from '../../../engine/evidence.ts';
import type { DiffFile, DiffLine } from '../../views/diff.ts';

/** A reviewer's or the proof's finding, to stand beside its line. */
export interface Note {
  /** A row's id. */
  id?: string;
  file?: string;
  line?: number;
  badge: string;
  tone: Tone;
  text: string;
  fix?: string;
}

/** A person's comment on a line. It carries the line's code, so that it keeps its sense if the diff moves on. */
export interface Comment {
  /** The commit whose line numbers it uses. */
  commit: string;
  file: string;
  /** 0 once the line has been changed or deleted. */
  line: number;
  isRemoved: boolean;
  code: string;
  text: string;
}

export type Anchor = Omit<Comment, 'text' | 'commit'>;

export const anchorOf = (file: string, { kind, text, before, after }: DiffLine): Anchor => ({
  file,
  line: after ?? before ?? 0,
  isRemoved: kind === 'removed',
  code: text,
});

export const isAt = (a: Anchor, b: Anchor): boolean =>
  a.line === b.line && a.file === b.file && a.isRemoved === b.isRemoved && a.code === b.code;

export const placeOfComment = ({ file, line, isRemoved }: Anchor): string =>
  line === 0 ? `${file} (a line that has changed since)` : `${file}:${line}${isRemoved ? ' (removed line)' : ''}`;

/** Sets the comment at a line, or with no text given, removes it. */
export type Commenting = (anchor: Anchor, text?: string) => void;

/** A comment's place after the change in `files`. A removed line is numbered by the base, so it stays. */
export function movedComment(comment: Comment, files: DiffFile[]): Comment {
  const file = files.find(({ path, from = path }) => from === comment.file);
  if (!file || comment.isRemoved || comment.line === 0) return comment;
  const moved = { ...comment, file: file.path };
  let shift = 0;
  for (const { kind, before = 0 } of file.lines) {
    if (before > comment.line) break;
    if (before === comment.line && kind === 'same') break;
    if (before === comment.line) {
      const same = file.lines.filter((line) => line.kind === 'added' && line.text.trim() === comment.code.trim());
      const [only] = same.length === 1 ? same : [];
      return only ? { ...moved, ...anchorOf(file.path, only) } : { ...moved, line: 0 };
    }
    shift += Number(kind === 'added') - Number(kind === 'removed');
  }
  return { ...moved, line: comment.line + shift };
}

export const gapNotes = (gaps: Gap[] = []): Note[] =>
  gaps.map(({ file, line, evidence, reason }) => ({
    file,
    line,
    badge: 'Not pinned by a test',
    tone: 'waiting',
    text: reason ? `${evidence}\nThe writer says: ${reason}` : evidence,
  }));
