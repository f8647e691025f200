import { useEffect, useMemo, useState } from 'preact/hooks';
import { plural } from '../../../lib/format.ts';
import type { DiffFile } from '../../views/diff.ts';
import { useData } from '../api.ts';
import { Badge, Load } from '../parts/basics.tsx';
import { Icon } from '../parts/icon.tsx';
import { useStored } from '../stored.ts';
import { Lines, NoteBox } from './lines.tsx';
import type { Comment, Commenting, Note } from './notes.ts';

const STRETCH_LINES = 60;
/** In a longer diff, the browser lays out only the stretches near the window. */
const MOST_LINES_LAID_OUT = 400;
/** Files past this many lines in all start folded. */
const MOST_LINES_UNFOLDED = 8000;

interface Marks {
  notes?: Note[];
  comments?: Comment[];
  onComment?: Commenting;
  isPartial?: boolean;
}

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20 };

/** A file is one stop for Tab, and the arrow keys move between its lines. */
function moveBetweenLines(event: KeyboardEvent): void {
  const step = STEPS[event.key];
  const buttons = step ? [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>('button.numbers')] : [];
  const index = buttons.indexOf(event.target as HTMLElement);
  if (!step || index === -1) return;
  event.preventDefault();
  buttons[Math.min(Math.max(index + step, 0), buttons.length - 1)]?.focus();
}

function Counts({ files }: { files: DiffFile[] }) {
  const total = (key: 'added' | 'removed') => files.reduce((sum, file) => sum + file[key], 0);
  return (
    <code class="counts">
      <span class="toned good">+{total('added')}</span> <span class="toned bad">−{total('removed')}</span>
    </code>
  );
}

function File({
  file,
  startsOpen,
  notes = [],
  comments = [],
  onComment,
  isPartial,
}: Marks & { file: DiffFile; startsOpen: boolean }) {
  const { path, from, status, lines, note } = file;
  const ownNotes = notes.filter((each) => each.file === path);
  const [isOpen, setOpen] = useState(startsOpen || ownNotes.length > 0);
  const stretches = useMemo(
    () =>
      Array.from({ length: Math.ceil(lines.length / STRETCH_LINES) }, (_, index) =>
        lines.slice(index * STRETCH_LINES, (index + 1) * STRETCH_LINES),
      ),
    [lines],
  );
  const elsewhere = ownNotes.filter(({ line }) => !line || !lines.some(({ after }) => after === line));
  const marks = {
    notes: ownNotes.filter((each) => !elsewhere.includes(each)),
    comments: comments.filter((each) => each.file === path),
    onComment,
    isPartial,
  };
  return (
    <div class="card flush file" role="group" aria-label={path} onKeyDown={moveBetweenLines}>
      <button type="button" class="file-head" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Icon name="chevron" />
        <code>{from ? `${from} → ${path}` : path}</code>
        {status !== 'modified' && <Badge tone="neutral">{status}</Badge>}
        <Counts files={[file]} />
      </button>
      {isOpen && (
        <>
          {note && <p class="hunk">{note}</p>}
          {elsewhere.map((each) => (
            <NoteBox note={each} place={each.line ? `Line ${each.line}, outside this diff:` : undefined} />
          ))}
          {stretches.map((stretch) => (
            <Lines file={path} lines={stretch} entry={lines[1]} {...marks} />
          ))}
        </>
      )}
    </div>
  );
}

/** The commit of a run that this browser had shown when the diff was opened, or else the one before it. */
function useLastLook(run: string, commit: string): string | undefined {
  const [{ seen, before }, change] = useStored<{ seen?: string; before?: string }>(`looked/${run}`, {});
  // Commits that pass while the diff is open may never have been read, so they don't move the last look.
  const atOpening = useMemo(() => seen ?? commit, [run]);
  const earlier = atOpening === commit ? seen : atOpening;
  useEffect(() => {
    if (seen !== commit) change({ seen: commit, before: earlier });
  }, [commit]);
  return seen === commit ? before : earlier;
}

interface DiffProps extends Marks {
  run: string;
  from: string;
  to: string;
  /** The commit that the person last saw elsewhere. It counts only if this browser has shown none. */
  shownBefore?: string;
}

export function Diff({ run, from, to, shownBefore, ...marks }: DiffProps) {
  const since = useLastLook(run, to) ?? shownBefore;
  const [isPartial, setPartial] = useState(false);
  return (
    <Load from={useData<DiffFile[]>(`diff/${(isPartial && since) || from}/${to}`, null)} level={2}>
      {(files) => {
        const isLong = files.reduce((sum, { lines }) => sum + lines.length, 0) > MOST_LINES_LAID_OUT;
        let room = MOST_LINES_UNFOLDED;
        const fits = ({ lines }: DiffFile) => lines.length <= room && (room -= lines.length) >= 0;
        return (
          <section class={`diff ${isLong ? 'long' : ''}`} aria-label="Diff">
            <header>
              <h2>Diff</h2>
              <span class="muted">{plural(files.length, 'file')}</span>
              <Counts files={files} />
              {since && (
                <div class="segments" role="group" aria-label="Changes to show">
                  {[false, true].map((partial) => (
                    <button type="button" aria-pressed={partial === isPartial} onClick={() => setPartial(partial)}>
                      {partial ? 'Since I last looked' : 'Whole change'}
                    </button>
                  ))}
                </div>
              )}
              {marks.onComment && files.length > 0 && <small>Click a line's number to comment on it.</small>}
            </header>
            {files.map((file) => (
              <File key={file.path} file={file} startsOpen={fits(file)} isPartial={isPartial} {...marks} />
            ))}
          </section>
        );
      }}
    </Load>
  );
}
