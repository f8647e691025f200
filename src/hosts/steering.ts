import * as z from 'zod';
import type { AgentCall } from '../engine/host.ts';

const MAX_OBJECTIONS = 2;

/** What a person has said since the last time, in words for the agent. */
export function corrections(call: AgentCall): string | undefined {
  const told = call.takeCorrections();
  return told.length > 0 ? `The person you work for says:\n${told.join('\n')}` : undefined;
}

/** Gives the reason to hand a result back. Mending it costs one reply here, against a whole new call afterwards. */
export function resultObjector(call: AgentCall): (value: unknown) => string | undefined {
  let objections = 0;
  return (value) => {
    const told = corrections(call);
    if (told) return `${told}\nAct on this, then give your result again.`;
    const { error } = call.result.safeParse(value);
    return error && objections++ < MAX_OBJECTIONS ? `This result is not valid:\n${z.prettifyError(error)}` : undefined;
  };
}
