import { findChange } from '../app/diff.ts';
import { status } from '../app/status.ts';
import type { Output } from '../app/text/output.ts';
import { status as track } from '../app/track-status.ts';
import { usage } from '../app/usage.ts';
import { locateArtifact, viewArtifact } from '../app/view.ts';
import { leaveNotice } from '../editor/notices.ts';
import { openStore } from '../engine/store.ts';
import { readText } from '../lib/files.ts';
import { revealHidden } from '../lib/hidden-characters.ts';
import type { Repo } from '../lib/repo.ts';
import { plain } from '../lib/style.ts';
import { diffText } from '../workspace/changes.ts';
import { findRepo } from '../workspace/repo.ts';
import type { Screen } from './tools.ts';

/** Claude Code prints at most 10,000 characters of a hook's message. */
const MOST_SHOWN_BYTES = 9000;

/** A patch without git's header lines. Files that don't fit are only named. */
export async function patchText(
  repo: Repo,
  from: string,
  to: string,
  limits: { maxBytes: number; paths?: string[] },
): Promise<string> {
  const patch = await diffText(repo, from, to, limits);
  return plain(
    revealHidden(
      patch.replace(/^diff --git a\/.* b\/(.*)\n(?:(?:index|new file|deleted file|---|\+\+\+) .*\n)*/gm, '$1\n'),
    ),
  ).trim();
}

/** `typed` is a run, a path, or both. */
async function diff(typed = '', run?: string): Promise<string> {
  const repo = await findRepo();
  const words = typed.split(/\s+/).filter(Boolean);
  const namesRun =
    !run &&
    openStore(repo)
      .ids()
      .some((id) => words[0] && id.includes(words[0]));
  const { id, base, head } = await findChange(repo, namesRun ? words.shift() : run);
  const paths = words.length > 0 ? [words.join(' ')] : undefined;
  return (
    (await patchText(repo, base, head, { maxBytes: MOST_SHOWN_BYTES, paths })) ||
    `${id} has changed nothing${paths ? ' there' : ' yet'}.`
  );
}

async function read(name?: string, run?: string): Promise<string> {
  const path = await locateArtifact(name, { run });
  const text = plain(revealHidden(readText(path) ?? ''));
  return text.length > MOST_SHOWN_BYTES ? `${text.slice(0, MOST_SHOWN_BYTES)}\n… The rest is in ${path}` : text;
}

const textOf = async (output: Promise<Output>) => (await output).text ?? '';

/** What `show` can show. With `printsNotices`, long text goes straight to the person, and costs the model nothing. */
export async function showScreen(
  what: Screen,
  name: string | undefined,
  run: string | undefined,
  printsNotices: boolean,
): Promise<string> {
  if (what === 'view') return textOf(viewArtifact(name, { run, open: true }));
  if (what !== 'diff' && what !== 'read') return textOf({ status, usage, track }[what](await findRepo(), name ?? run));
  const text = await { diff, read }[what](name, run);
  return printsNotices
    ? `The person is shown it (${leaveNotice(text)}). If they see nothing, they need to run \`kairos install claude\` again.`
    : text;
}
