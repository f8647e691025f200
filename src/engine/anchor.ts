import { readText } from '../lib/files.ts';
import { updateRefs } from '../workspace/commits.ts';
import { resolveCommit } from '../workspace/git.ts';
import { runRefs } from '../workspace/names.ts';
import type { Repo } from '../lib/repo.ts';
import { checkoutNote } from '../workspace/run-checkout.ts';
import { writeFile } from '../lib/write-file.ts';
import type { EventOf } from './events.ts';

/**
 * Notes the checkout that a run belongs to, and keeps the commits that it starts from with refs, since the person may
 * amend or delete them while it waits.
 */
export async function anchorRun(
  repo: Repo,
  id: string,
  base: string,
  input: EventOf<'flow-started'>['input'],
): Promise<void> {
  const note = checkoutNote(repo, id);
  if (readText(note) === repo.root) return;
  // A review also starts from the commit that it looks at.
  const { commit: subject } = (input ?? {}) as { commit?: string };
  for (const [name, commit] of Object.entries({ base, subject }))
    if (commit && (await resolveCommit(repo.root, commit)))
      await updateRefs(repo, [[`${runRefs(id)}/${name}`, commit]]);
  writeFile(note, repo.root, { durable: false });
}
