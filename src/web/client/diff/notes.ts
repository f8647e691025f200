import type { Tone } from '../../../app/document/tone.ts';
import type { DiffLine } from '../../views/diff.ts';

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
  file: string;
  line: number;
  isRemoved: boolean;
  code: string;
  text: string;
}

export type Anchor = Omit<Comment, 'text'>;

export const anchorOf = (file: string, { kind, text, before, after }: DiffLine): Anchor => ({
  file,
  line: after ?? before ?? 0,
  isRemoved: kind === 'removed',
  code: text,
});

export const isAt = (a: Anchor, b: Anchor): boolean =>
  a.line === b.line && a.file === b.file && a.isRemoved === b.isRemoved && a.code === b.code;

export const placeOfComment = ({ file, line, isRemoved }: Anchor): string =>
  `${file}:${line}${isRemoved ? ' (removed line)' : ''}`;

/** Sets the comment at a line, or with no text given, removes it. */
export type Commenting = (anchor: Anchor, text?: string) => void;
