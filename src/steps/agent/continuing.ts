// What an agent is told when its call continues a conversation, and how the conversation's record follows the call.
import { asData, type BriefPart, diffKey, joinParts, renderSection } from '../../contracts/brief.ts';
import type { AgentCall } from '../../engine/host.ts';
import type { Repo } from '../../lib/repo.ts';
import { isAncestor } from '../../workspace/commits.ts';
import type { PreparedCall } from './call.ts';
import { type Conversation, nothingHeld } from './conversation.ts';

const INTERRUPTED =
  'You were interrupted. Your files are as you left them, unless the person has edited them since. Check what your last tool calls did, and finish the task.';

export const NOT_CONTINUED =
  'The earlier conversation could not be continued, so the agent starts again from its full brief.';

/** The lines of a list that differ from what the conversation last had, if that is much shorter than the list. */
function changedLines({ text, title = '', lines }: BriefPart, lists: Record<string, string>): string {
  if (!lines || !lists[title]) return text;
  const [before, after] = [lists[title].split('\n'), lines.split('\n')];
  const changes = [
    ...before.flatMap((line) => (after.includes(line) ? [] : `No longer: ${line}`)),
    ...after.flatMap((line) => (before.includes(line) ? [] : `Now: ${line}`)),
  ].join('\n');
  return changes && changes.length < lines.length / 2 ? asData(`${title}: what has changed`, changes) : text;
}

/** What has changed in the code since a conversation last saw it, less what a diff in the message shows. */
async function changesSince(repo: Repo, seen: string, commit: string, parts: BriefPart[]): Promise<BriefPart[]> {
  const shownFrom = parts.find(({ span }) => span?.to === commit)?.span?.from;
  const to = shownFrom && (await isAncestor(repo, seen, shownFrom)) ? shownFrom : commit;
  if (to === seen) return [];
  const title = to === commit ? 'What has changed since you last saw the code' : 'Changes from before the diff below';
  const since = { title, diff: { from: seen, to } };
  return (await renderSection(repo, since)).filter(({ isEmpty }) => !isEmpty);
}

/** The parts that the conversation lacks. Those that it holds are only named. */
async function newParts(repo: Repo, parts: BriefPart[], { state, use }: Conversation, commit: string) {
  const has = (key: string) => state.given.includes(key);
  function isKnown({ key = '', title = '', file, lines, author = '', repeats = '' }: BriefPart): boolean {
    if (file) return state.seen.includes(file) || state.roles.includes(author);
    return lines ? state.lists[title] === lines : has(key) || has(repeats) || state.roles.includes(author);
  }
  const known = parts.filter(isKnown).flatMap(({ title }) => title ?? []);
  const unknown = parts.filter((part) => !isKnown(part));
  const changed = use === 'follows' ? await changesSince(repo, state.commit, commit, unknown) : [];
  return [
    ...(known.length > 0 ? [{ text: `Unchanged from earlier in this conversation: ${known.join('; ')}.` }] : []),
    ...(state.rewritten.length > 0
      ? [
          {
            text: `Since your last task, the engine has formatted or restored ${state.rewritten.join(', ')}. Read a part again before you edit it.`,
          },
        ]
      : []),
    ...changed,
    ...unknown.map((part) => ({
      text: part.pieces?.some(has) ? (part.shorten?.(has) ?? '') : changedLines(part, state.lists),
    })),
    ...(use === 'resumes' ? [{ text: INTERRUPTED }] : []),
  ];
}

/** Gives a call its conversation. Nothing is recorded until the model has replied, so an undelivered brief is sent again. */
export async function inConversation(
  repo: Repo,
  { call, task, parts, contract }: PreparedCall,
  conversation: Conversation,
  { commit, sawSecurityFinding }: { commit: string; sawSecurityFinding: boolean },
): Promise<AgentCall> {
  const { state, folder, use } = conversation;
  const all = [...contract, ...parts];
  const followUp =
    use === 'starts'
      ? undefined
      : joinParts(task, [{ text: `Role: ${call.role}` }, ...(await newParts(repo, all, conversation, commit))]);
  const system = state.system ?? call.system;
  let isContinued = false;
  let hasReplied = false;

  function record(file?: string): void {
    if (!hasReplied) {
      hasReplied = true;
      if (!isContinued) Object.assign(state, nothingHeld(), { system: call.system });
      state.roles = [...state.roles.filter((role) => role !== call.role), call.role];
      state.sawSecurityFinding ||= sawSecurityFinding;
      for (const { title, lines } of parts) if (title && lines) state.lists[title] = lines;
      state.given.push(
        diffKey({ from: commit }),
        ...all.flatMap(({ key, title, pieces = [] }) => [key ?? [], title ?? [], pieces].flat()),
      );
      state.given.push(...call.attachments.map(({ path }) => path));
      state.seen.push(...parts.flatMap((part) => part.file ?? []));
      Object.assign(state, { commit, rewritten: [] });
    }
    if (file && !state.seen.includes(file)) state.seen.push(file);
    conversation.save();
  }

  return {
    ...call,
    handedOver: [...state.seen, ...(call.handedOver ?? [])].filter((path) => call.mayWrite?.(path)),
    conversation: {
      folder,
      next:
        followUp === undefined
          ? undefined
          : {
              system,
              brief: followUp,
              attachments: call.attachments.filter(({ path }) => !state.given.includes(path)),
            },
      onStart(continues) {
        isContinued = continues;
        if (use !== 'starts' && !continues) call.onActivity({ kind: 'notes', text: NOT_CONTINUED });
      },
    },
    onUsage(usage) {
      call.onUsage(usage);
      state.contextTokens = usage.input + usage.cacheRead + usage.cacheWrite || state.contextTokens;
      record();
    },
    onActivity(activity) {
      call.onActivity(activity);
      if (activity.kind === 'reads' || activity.kind === 'edits') record(activity.text);
    },
  };
}
