import { Fragment } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { DiffLine } from '../../views/diff.ts';
import { Badge } from '../parts/basics.tsx';
import { type Anchor, anchorOf, type Comment, type Commenting, isAt, type Note, placeOfComment } from './notes.ts';

const LINE_PIXELS = 21;
const LONGEST_LINE = 2000;

function shown({ text, pieces }: DiffLine) {
  if (pieces) return pieces.map(([part, syntax]) => (syntax ? <span data-syntax={syntax}>{part}</span> : part));
  return text.length > LONGEST_LINE
    ? `${text.slice(0, LONGEST_LINE)} … and ${text.length - LONGEST_LINE} more characters`
    : text;
}

const idOf = (part: 'line' | 'comment', anchor: Anchor) => `${part}-${encodeURIComponent(placeOfComment(anchor))}`;

export function NoteBox({ note: { id, badge, tone, text, fix }, place }: { note: Note; place?: string }) {
  return (
    <div class={`note ${tone}`} id={id && `note-${id}`} tabIndex={-1}>
      <p>
        {id && <span class="id">{id}</span>} <Badge tone={tone}>{badge}</Badge> {place && <small>{place}</small>}{' '}
        <span class={text.includes('\n') ? 'verbatim lines' : 'verbatim'}>{text}</span>
      </p>
      {fix && <p class="muted verbatim">Fix: {fix}</p>}
    </div>
  );
}

function CommentBox({ comment, onComment }: { comment: Comment; onComment: Commenting }) {
  const field = useRef<HTMLTextAreaElement>(null);
  const lineButton = () => document.getElementById(idOf('line', comment));
  useLayoutEffect(() => {
    if (document.activeElement === lineButton()) field.current?.focus();
  }, []);
  function leave(keep: boolean): void {
    lineButton()?.focus();
    if (!keep) onComment(comment);
  }
  return (
    <div class="note active comment">
      <textarea
        ref={field}
        id={idOf('comment', comment)}
        rows={2}
        aria-label={`Your comment on ${placeOfComment(comment)}`}
        placeholder="What should change here?"
        value={comment.text}
        onInput={({ currentTarget }) => onComment(comment, currentTarget.value)}
        onKeyDown={({ key }) => key === 'Escape' && leave(comment.text.trim() !== '')}
      />
      <p>
        <small>Sent when you request changes.</small>
        <button type="button" class="link" onClick={() => leave(false)}>
          Remove
        </button>
      </p>
    </div>
  );
}

interface Stretch {
  file: string;
  lines: DiffLine[];
  /** The one line of the file that Tab stops at. */
  entry?: DiffLine;
  notes: Note[];
  comments: Comment[];
  onComment?: Commenting;
  /** Set for a diff that does not start at the base. Its removed lines have other numbers, so they take no comments. */
  isPartial?: boolean;
}

/** A stretch of a file's lines. It is drawn again only when its own notes or comments change. */
export function Lines({ file, lines, entry, notes, comments, onComment, isPartial }: Stretch) {
  const ownNotes = notes.filter((note) => lines.some(({ after }) => after === note.line));
  const own = comments.filter((comment) => lines.some((line) => isAt(comment, anchorOf(file, line))));

  function open(anchor: Anchor, button: HTMLElement): void {
    button.focus();
    if (own.some((comment) => isAt(comment, anchor))) document.getElementById(idOf('comment', anchor))?.focus();
    else onComment?.(anchor, '');
  }

  function drawLine(line: DiffLine) {
    if (line.kind === 'hunk') return <div class="hunk">{shown(line)}</div>;
    const anchor = anchorOf(file, line);
    const comment = own.find((each) => isAt(each, anchor));
    const numbers = { class: 'numbers', 'data-before': line.before, 'data-after': line.after };
    return (
      <Fragment>
        <div class={`line ${line.kind}`}>
          {onComment && !(isPartial && anchor.isRemoved) ? (
            <button
              type="button"
              {...numbers}
              id={idOf('line', anchor)}
              tabIndex={line === entry ? 0 : -1}
              aria-label={`Comment on ${line.kind === 'same' ? '' : `${line.kind} `}line ${anchor.line}`}
              onClick={({ currentTarget }) => open(anchor, currentTarget)}
            />
          ) : (
            <span {...numbers} />
          )}
          <code>{shown(line)}</code>
        </div>
        {ownNotes.map((note) => note.line === line.after && <NoteBox note={note} />)}
        {comment && onComment && <CommentBox comment={comment} onComment={onComment} />}
      </Fragment>
    );
  }

  return useMemo(
    () => (
      <div class="stretch" style={{ containIntrinsicHeight: `auto ${lines.length * LINE_PIXELS}px` }}>
        {lines.map(drawLine)}
      </div>
    ),
    [lines, onComment, JSON.stringify([ownNotes, own])],
  );
}
