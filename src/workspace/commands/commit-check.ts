import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import type { Slot } from '../checkout/slot.ts';
import { isFile, isWithin, placeFile } from '../disk.ts';
import { isOff } from './detect.ts';
import { quote } from './quote.ts';

/**
 * Stages the change since `KAIROS_BASE` for a hook to look at. A hook that rewrites files fails. Where `.git` is
 * read-only a copy must do, though lint-staged ignores it.
 */
const STAGED = `set -e
if ! touch .git/HEAD 2>/dev/null; then
  GIT_DIR=$(mktemp -d "$TMPDIR/git.XXXXXX")
  cp -R .git/. "$GIT_DIR"
  export GIT_DIR GIT_WORK_TREE="$PWD"
fi
git config user.name Kairos
git config user.email kairos@localhost
git add --all
tree=$(git write-tree)
git reset --quiet --soft "\${KAIROS_BASE:-HEAD}"
"$@"
git diff --no-ext-diff --exit-code "$tree" || { echo 'The commit check wants the changes above.'; exit 1; }
`;

const RUN_STAGED = 'sh .git/staged ';

export const isCommitCheck = (command: string): boolean => command.startsWith(RUN_STAGED);

const isExecutable = (path: string) => existsSync(path) && (statSync(path).mode & 0o111) !== 0;

/** The pre-commit hook that the user's own commits run. */
async function hookCommand({ context, path }: Slot): Promise<string | undefined> {
  const { root, gitDirectory } = context.repo;
  const folder =
    (await context.gitConfig()).get('core.hookspath')?.replace(/^~(?=\/)/, homedir()) ?? join(gitDirectory, 'hooks');
  const hook = resolve(root, folder, 'pre-commit');
  const inRepo = relative(root, hook);
  // Husky generates this folder, which only calls the script that the repo holds.
  if (inRepo === '.husky/_/pre-commit')
    return isFile(join(path, '.husky/pre-commit')) ? 'sh -e .husky/pre-commit' : undefined;
  if (!isExecutable(hook)) return undefined;
  if (isWithin(root, hook) && !isWithin(gitDirectory, hook) && isFile(join(path, inRepo))) return quote(`./${inRepo}`);
  placeFile(path, '.git/pre-commit', readFileSync(hook, 'utf8').replaceAll(`${root}/`, `${path}/`), 0o755);
  return '.git/pre-commit';
}

export async function commitCheck(slot: Slot): Promise<string | undefined> {
  const chosen = slot.context.settings.get('commit-check');
  if (isOff(chosen)) return undefined;
  const command = chosen ? `sh -c ${quote(chosen)}` : await hookCommand(slot);
  if (!command) return undefined;
  placeFile(slot.path, '.git/staged', STAGED);
  return RUN_STAGED + command;
}
