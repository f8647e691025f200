import type { Slot } from '../checkout/slot.ts';
import { gitSettings } from '../context.ts';
import { placeFile } from '../disk.ts';
import { hooksGitConfig } from '../sandbox/credentials.ts';
import { isOff } from './detect.ts';
import { hookCommand, placeHooks } from './hooks.ts';
import { quote } from './quote.ts';

/**
 * Stages the change since `KAIROS_BASE` on a branch, for a hook to look at. A hook that rewrites files fails. Where
 * `.git` is read-only a copy must do, though lint-staged ignores it.
 */
const staged = (branch: string) => `set -e
if ! touch .git/HEAD 2>/dev/null; then
  GIT_DIR=$(mktemp -d "$TMPDIR/git.XXXXXX")
  cp -R .git/. "$GIT_DIR"
  export GIT_DIR GIT_WORK_TREE="$PWD"
fi
quietly() { git -c core.hooksPath=/dev/null "$@"; }
git config include.path users-config
git config user.name >/dev/null || git config user.name Kairos
git config user.email >/dev/null || git config user.email kairos@localhost
quietly add --all
tree=$(quietly write-tree)
base=$(git rev-parse --verify "\${KAIROS_BASE:-HEAD}^{commit}")
branch=${quote(`refs/heads/${branch}`)}
# A branch named like the folder of ours would be in its way.
quietly update-ref -d "\${branch%/*}" 2>/dev/null || true
quietly update-ref "$branch" "$base"
quietly symbolic-ref HEAD "$branch"
"$@"
git diff --no-ext-diff --exit-code "$tree" || { echo 'The commit check wants the changes above.'; exit 1; }
`;

const RUN_STAGED = 'sh .git/staged ';

export const isCommitCheck = (command: string): boolean => command.includes(RUN_STAGED);

export async function commitCheck(slot: Slot): Promise<string | undefined> {
  const chosen = slot.context.settings.get('commit-check');
  if (isOff(chosen)) return undefined;
  const command = chosen ? `sh -c ${quote(chosen)}` : await hookCommand(slot);
  return command && RUN_STAGED + command;
}

/** Puts what the commit check runs into a checkout, and gives the paths outside it that the check must read. */
export async function placeCommitCheck(slot: Slot, clean: boolean): Promise<string[]> {
  placeFile(slot.path, '.git/staged', staged(slot.context.branch ?? 'kairos/check'));
  if (clean) placeFile(slot.path, '.git/users-config', hooksGitConfig(await gitSettings(slot.context.repo)));
  return placeHooks(slot, clean);
}
