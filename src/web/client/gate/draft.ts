import type { OpenGate } from '../../../engine/gate.ts';
import { oneLine } from '../../../lib/format.ts';
import type { Disposition } from '../../../engine/rows.ts';
import { type Comment, placeOfComment } from '../diff/notes.ts';
import { useStored } from '../stored.ts';

/** What a person has filled in at a gate, and not yet sent. */
export interface Draft {
  key: string;
  text: string;
  reason: string;
  comments: Comment[];
  option?: string;
  dispositions: Record<string, Disposition>;
  answers: Record<string, string>;
}

export type ChangeDraft = (patch: Partial<Draft>) => void;

const LONGEST_QUOTE = 160;

/** A person's words carry over to the gate's next showing. Their picks do not, since its rows may be others. */
export function useDraft(id: string, { id: gate, key }: OpenGate) {
  return useStored<Draft>(`${id}/${gate}`, ({ text = '', comments = [], ...saved }) => ({
    key,
    reason: '',
    dispositions: {},
    answers: {},
    ...(saved.key === key && saved),
    text,
    comments,
  }));
}

export const writtenComments = ({ comments }: Draft): Comment[] => comments.filter(({ text }) => text.trim());

export function changeRequestOf(draft: Draft): string {
  const comments = writtenComments(draft)
    .sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line)
    .map((comment) => {
      // Quoted, so that no line of a comment is read as a correction of the pipeline.
      const words = comment.text.trim().replace(/^/gm, '> ');
      return `At ${placeOfComment(comment)}, \`${oneLine(comment.code, LONGEST_QUOTE)}\`:\n${words}`;
    });
  return [draft.text.trim(), ...comments].filter(Boolean).join('\n\n');
}
