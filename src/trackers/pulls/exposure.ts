import { KairosError } from '../../lib/errors.ts';
import { listSome } from '../../lib/format.ts';
import type { Repo } from '../../lib/repo.ts';
import { secretsIn } from '../../proof/audits/secrets.ts';
import { readChange } from '../../proof/change/change.ts';
import type { Proven } from '../../proof/types.ts';
import { git } from '../../workspace/git.ts';
import { mayPostSecurity, traceSecurity } from '../posting/security.ts';
import type { Destination } from './destination.ts';
import type { LoadedRun } from './link.ts';

/** By path, every line that any of these commits adds. */
async function linesAddedBy(repo: Repo, commits: string[]): Promise<Map<string, Set<string>>> {
  const plain = ['--no-color', '--no-ext-diff', '--no-textconv', '--no-show-signature', '--no-prefix', '--format='];
  const log = await git(repo.root, ['log', '-p', '-U0', ...plain, ...commits, '--']);
  const added = new Map<string, Set<string>>();
  for (const patch of log.split(/^diff --git /m)) {
    const [, path, hunks = ''] = /^\+\+\+ (.+?)\t?\n([^]*)/m.exec(patch) ?? [];
    const lines = hunks.split('\n').flatMap((line) => (line.startsWith('+') ? line.slice(1).trim() : []));
    if (path) added.set(path, new Set([...(added.get(path) ?? []), ...lines]));
  }
  return added;
}

/** The proof checks only the last tree, but a push publishes every commit. */
async function droppedSecrets(repo: Repo, { commit, receipt }: Proven, added: Map<string, Set<string>>) {
  const change = await readChange(repo, receipt.base, commit);
  const proven = new Map(change.files.map(({ path, after }) => [path, after]));
  const files = [...added].map(([path, lines]) => ({
    path,
    before: proven.get(path),
    after: [...lines].join('\n'),
    tooLarge: false,
  }));
  return [...new Set((await secretsIn({ ...change, files })).map(({ file }) => file))];
}

/** Stops a push that would show others more than the proven change. */
export async function refuseExposure(run: LoadedRun, { forge, tip }: Destination, proven: Proven): Promise<void> {
  const { repo, settings, record, events } = run;
  const { base } = proven.receipt;
  const added = await linesAddedBy(repo, [proven.commit, `^${base}`, ...(tip ? [`^${tip}`] : [])]);
  const refusal = (what: string, remedy: string) =>
    new KairosError(
      `${what} Nothing was pushed.`,
      [
        `${remedy}: git switch ${record.created.branch} && git reset --soft ${(tip ?? base).slice(0, 12)}`,
        `Commit, switch back, and prove it again: kairos revise ${record.id}`,
        `If there is no harm in it: kairos pr ${record.id} --anyway`,
      ].join('\n'),
    );

  const leaking = await droppedSecrets(repo, proven, added);
  if (leaking.length > 0)
    throw refusal(
      `An earlier commit of the branch adds what looks like a secret to ${listSome(leaking)}, and a push would take it along.`,
      'Make one commit of them all',
    );

  const folder = settings.get('qa-dir');
  const plan = folder && [...added.keys()].find((path) => path.startsWith(`${folder}/`));
  if (!plan || !traceSecurity(events).informed.has('qa-plan')) return;
  if (!(await mayPostSecurity(settings, () => forge.isPrivate())))
    throw refusal(
      `${plan} may retell a security finding, and people outside the team could read it.`,
      'Read it. To take something out of the history too, edit it after',
    );
}
