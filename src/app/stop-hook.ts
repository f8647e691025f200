import { listSome } from '../lib/format.ts';
import type { Repo } from '../lib/repo.ts';
import { commitWorkingTree } from '../proof/change/working-tree.ts';
import { checkChange } from '../proof/check.ts';
import { recall, remember } from '../proof/checks/cache.ts';
import { describeFinding } from '../proof/describe.ts';
import type { Finding } from '../proof/types.ts';
import { isAncestor, snapshotOf } from '../workspace/commits.ts';
import { resolveCommit } from '../workspace/git.ts';
import { digest } from '../workspace/names.ts';
import { withProofContext } from './proof-context.ts';

/** What Claude Code sends to a hook. */
export interface HookInput {
  hook_event_name: string;
  session_id: string;
  /** Whether the session is going on because a Stop hook sent it back. */
  stop_hook_active?: boolean;
}

/** `reason` goes to the model, and `systemMessage` to the person. */
export type HookAnswer = { decision: 'block'; reason: string } | { systemMessage: string };

interface SessionState {
  /** The working tree when the session began, as a commit, and the commit that was checked out then. */
  base: string;
  head: string;
  /** The tree that was last checked. */
  tree: string;
  /** How often this turn has been sent back. */
  blocks: number;
  /** The findings that the model was last sent back with. */
  open: Finding[];
  /** The findings that the person has been told of, and the gaps that the model has. */
  known: string[];
}

const MOST_BLOCKS = 3;
const MOST_SHOWN = 10;

async function startSession(repo: Repo, head: string, base: string): Promise<SessionState> {
  return { base, head, tree: (await snapshotOf(repo, base)).tree, blocks: 0, open: [], known: [] };
}

const listed = (items: Omit<Finding, 'id'>[]) =>
  items
    .slice(0, MOST_SHOWN)
    .map((item) => `- ${describeFinding({ id: '', ...item })}`)
    .join('\n');

/** Lets the turn end, and tells the person what still stands. */
function letGo(state: SessionState): HookAnswer | undefined {
  const open = state.open.splice(0);
  state.known.push(...open.map(({ id }) => id));
  if (open.length === 0) return undefined;
  const places = listSome(open.map(({ kind, file }) => `${kind} ${file}`.trim()));
  return { systemMessage: `kairos check still finds: ${places}. To see them: kairos check` };
}

async function onStop(repo: Repo, state: SessionState, head: string): Promise<HookAnswer | undefined> {
  const commit = await commitWorkingTree(repo, head);
  const [from, { tree }] = await Promise.all([snapshotOf(repo, state.base), snapshotOf(repo, commit)]);
  if (tree === state.tree) return letGo(state);
  Object.assign(state, { tree, open: [] });
  if (tree === from.tree) return undefined;
  const proof = await withProofContext(repo, (context) =>
    checkChange(context, { base: state.base, commit, mayChangeTests: [] }),
  );
  const gapId = ({ kind, file, evidence }: Omit<Finding, 'id'>) => digest([kind, file, evidence]);
  const gaps = (proof.gaps ?? []).filter((gap) => !state.known.includes(gapId(gap)));
  state.open = proof.findings.filter(({ id }) => !state.known.includes(id));
  if (state.blocks >= MOST_BLOCKS || state.open.length + gaps.length === 0) return letGo(state);
  state.blocks++;
  state.known.push(...gaps.map(gapId));
  const reason = [
    state.open.length > 0 &&
      `kairos check found this in the session's changes. Fix the cause, and restore any test that was weakened. If the person asked for exactly this, tell them so and stop.\n${listed(state.open)}`,
    gaps.length > 0 && `No test would notice a mistake in these places. Add tests where that matters.\n${listed(gaps)}`,
  ];
  return { decision: 'block', reason: reason.filter(Boolean).join('\n\n') };
}

/**
 * Checks what a plain Claude Code session has changed, each time that it stops. It can't loop: a tree sends the
 * session back at most once, and a turn at most three times.
 */
export async function answerCheckHook(repo: Repo, input: HookInput): Promise<HookAnswer | undefined> {
  const head = await resolveCommit(repo.root, 'HEAD');
  if (!head) return undefined;
  const key = ['claude session', input.session_id];
  const saved = recall<SessionState>(repo, key);
  if (input.hook_event_name === 'SessionStart') {
    // It also comes after each compaction, with the same id.
    if (!saved) remember(repo, key, await startSession(repo, head, await commitWorkingTree(repo, head)));
    return undefined;
  }
  // After a switch to another branch, the session's first tree is no longer what this work started from.
  const isValid = saved && (await isAncestor(repo, saved.head, head)) && (await resolveCommit(repo.root, saved.base));
  const state = isValid ? saved : await startSession(repo, head, head);
  state.blocks = input.stop_hook_active ? (saved?.blocks ?? 0) : 0;
  const answer = await onStop(repo, state, head);
  remember(repo, key, state);
  return answer;
}
