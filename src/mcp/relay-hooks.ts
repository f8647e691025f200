import { RELAY } from '../artifacts/usage.ts';
import { briefingIdIn, transcriptOf } from '../editor/briefings.ts';
import { takeNotice } from '../editor/notices.ts';
import { messageOf } from '../lib/errors.ts';
import type { HeldRun } from './held-run.ts';
import { END_TURN, owesForm, type Turn } from './relay.ts';
import { transcriptMeter } from './transcript.ts';

/** What Claude Code's hooks pass to `next`, after a tool call of the relay or after a batch of any agent's. */
export interface RelayHook {
  hook: string;
  /** The subagent that made the call. Empty for the main conversation. */
  caller?: string;
  /** The prompt, where the call started or continued an agent. */
  prompt?: string;
  transcript?: string;
}

/** The reply that called `start` was written a moment before the run began. */
const FIRST_REPLY_MS = 5000;

interface Relay {
  caller?: string;
  meter: ReturnType<typeof transcriptMeter>;
}

/**
 * Each of the relay's requests carries its whole context, so calling `next` after every agent and gate would cost more
 * than the agents do. These hooks wait in its place, show a gate's form, and add the next step to the tool's result.
 */
export function relayHooks(heldRuns: () => HeldRun[], follow: (held: HeldRun, turn: Turn) => Promise<string>) {
  const relays = new WeakMap<HeldRun, Relay>();

  async function countRelay(held: HeldRun, { caller, transcript }: RelayHook): Promise<void> {
    const meter = relays.get(held)?.meter ?? transcriptMeter(new Date(held.startedAt - FIRST_REPLY_MS).toISOString());
    relays.set(held, { caller, meter });
    for (const usage of transcript ? await meter(transcriptOf({ agent_id: caller, transcript_path: transcript })) : [])
      if (!held.over) held.session?.append({ type: 'usage', step: RELAY, role: RELAY, ...usage });
  }

  /** The run that is to be followed now, if any. */
  async function due(event: RelayHook): Promise<HeldRun | undefined> {
    if (event.hook === 'PostToolBatch')
      return heldRuns().findLast(
        (held) => relays.has(held) && relays.get(held)?.caller === event.caller && owesForm(held),
      );
    const id = briefingIdIn(event.prompt);
    const held = heldRuns().findLast(({ unstarted }) => (id ? unstarted.has(id) : !event.prompt?.trim()));
    if (held) await countRelay(held, event);
    if (!held || !id) return undefined;
    held.unstarted.delete(id);
    // Of the agents that are started together, only the last one's hook waits.
    return held.unstarted.size === 0 ? held : undefined;
  }

  return async (event: RelayHook, turn: Turn): Promise<object> => {
    const held = await due(event);
    if (!held) return {};
    const step = await follow(held, { ...turn, byHook: true }).catch((error) => `${messageOf(error)}\n${END_TURN}`);
    const notice = takeNotice(step);
    const hookSpecificOutput = { hookEventName: event.hook, additionalContext: `Kairos says:\n${step}` };
    // A gate's form follows in the hook after the batch, once its notice is on the screen.
    if (notice) return { systemMessage: `\n${notice}`, ...(event.hook === 'PostToolBatch' && { hookSpecificOutput }) };
    return { hookSpecificOutput };
  };
}
