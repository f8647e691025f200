import * as z from 'zod';
import { parseReply } from '../contracts/result-format.ts';
import type { AgentCall } from '../engine/host.ts';

const MAX_REJECTIONS = 2;

/** The person's new corrections, worded for the agent. */
export function corrections(call: AgentCall): string | undefined {
  const told = call.takeCorrections();
  return told.length > 0 ? `The person you work for says:\n${told.join('\n')}` : undefined;
}

/** Gives the reason to reject a result, if any. The agent can fix it in one reply, which is cheaper than a new call. */
export function resultChecker(call: AgentCall): (value: unknown) => string | undefined {
  let rejections = 0;
  return (value) => {
    const told = corrections(call);
    if (told) return `${told}\nAct on this, then give your result again.`;
    const { error } = parseReply(call.result, value);
    return error && rejections++ < MAX_REJECTIONS ? `This result is not valid:\n${z.prettifyError(error)}` : undefined;
  };
}
