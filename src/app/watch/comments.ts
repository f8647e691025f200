import { fitBody } from '../../trackers/text/fit.ts';
import { withoutSecrets } from '../../trackers/text/secrets.ts';
import type { Note, Topic } from '../../trackers/types.ts';
import { digest } from '../../workspace/names.ts';
import type { Pass } from './state.ts';

// Each comment of ours has a name, whose digest is in its footer. Looking there, and not in a local record, means
// that nothing is posted twice even if the local state is lost.

const markOf = (name: string) => `(ref ${digest(name)})`;

/** Our comment of this name. Anyone can copy a footer, so the author counts too. */
export async function findOurs({ watching }: Pass, notes: Note[], name: string): Promise<Note | undefined> {
  for (const note of notes.filter(({ body }) => body.includes(markOf(name)))) {
    const myself = await watching.myself();
    if (myself === undefined ? await watching.isBot(note.by) : note.by.name === myself) return note;
  }
  return undefined;
}

interface Comment {
  name: string;
  text: string;
  run?: string;
  /** Whether an existing comment of this name gets the new text. Otherwise it is left as it is. */
  updates?: boolean;
}

/** Posts a comment unless `notes` has it already. */
export async function post(
  pass: Pass,
  topic: Topic,
  notes: Note[],
  { name, text, run, updates }: Comment,
): Promise<void> {
  const { repo, settings, forge, home } = pass;
  const existing = await findOurs(pass, notes, name);
  if (existing && !updates) return;
  const body = fitBody(forge, {
    text: await withoutSecrets(text, repo, settings),
    footer: `Posted by Kairos ${run ? `from \`${run}\` ` : ''}${markOf(name)}`,
    whole: `.kairos/${run ?? ''}`,
  });
  const comments = 'key' in topic ? await forge.comments(topic.key) : forge.pullComments({ ...home.project, ...topic });
  if (!existing) await comments.create(body);
  else if (existing.body.trim() !== body.trim()) await comments.update?.(String(existing.id), body);
}
