// What an agent is told when its call continues a conversation, and how the conversation's record follows the call.
import { type BriefPart, diffKey, joinParts, renderSection } from '../../contracts/brief.ts';
import type { AgentCall } from '../../engine/host.ts';
import type { Repo } from '../../lib/repo.ts';
import type { PreparedCall } from './call.ts';
import type { Conversation } from './conversation.ts';

const INTERRUPTED =
  'You were interrupted. Your files are as you left them, unless the person has edited them since. Check what your last tool calls did, and finish the task.';

export const NOT_CONTINUED =
  'The earlier conversation could not be continued, so the agent starts again from its full brief.';

/** The parts that the conversation lacks. Those that it holds are only named. */
async function newParts(repo: Repo, parts: BriefPart[], { state, use }: Conversation, commit: string) {
  const has = (key: string) => state.given.includes(key);
  const isKnown = ({ key, file, author, repeats }: BriefPart) =>
    file ? state.seen.includes(file) : [key, author, repeats].some((each) => each && has(each));
  const known = parts.filter(isKnown).flatMap(({ title }) => title ?? []);
  const since = { title: 'What has changed since you last saw the code', diff: { from: state.commit, to: commit } };
  const changed = use === 'follows' && state.commit !== commit ? await renderSection(repo, since) : [];
  return [
    ...(known.length > 0 ? [{ text: `Still in force, from earlier in this conversation: ${known.join('; ')}.` }] : []),
    ...(state.rewritten.length > 0
      ? [{ text: `Since your last task, the engine has formatted or restored: ${state.rewritten.join(', ')}.` }]
      : []),
    ...changed.filter(({ isEmpty }) => !isEmpty),
    ...parts
      .filter((part) => !isKnown(part))
      .map(({ text, pieces, shorten }) => ({ text: shorten && pieces?.some(has) ? shorten(has) : text })),
    ...(use === 'resumes' ? [{ text: INTERRUPTED }] : []),
  ];
}

/** Gives a call its conversation. Nothing is recorded until the model has replied, so an undelivered brief is sent again. */
export async function inConversation(
  repo: Repo,
  { call, task, parts, contract }: PreparedCall,
  conversation: Conversation,
  commit: string,
): Promise<AgentCall> {
  const { state, folder, use } = conversation;
  const all = [contract, ...parts];
  const followUp = use === 'starts' ? undefined : joinParts(task, await newParts(repo, all, conversation, commit));
  const system = state.system ?? call.system;
  let isContinued = false;
  let hasReplied = false;

  function record(file?: string): void {
    if (!hasReplied) {
      hasReplied = true;
      if (!isContinued) Object.assign(state, { given: [], seen: [], system: call.system });
      state.given.push(
        call.role,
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
