import type { ToolAnswer, Toolbox } from '../hosts/tools/toolbox.ts';
import { within } from './within.ts';

export const MORE = 'more';

/** Editors truncate long tool results. These sizes are below the limits of all of them. */
const PART_BYTES = 30_000;
const PART_LINES = 1500;

function firstPart(text: string): string {
  const fitting = text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(PART_BYTES)).read);
  const part = fitting.split('\n', PART_LINES).join('\n');
  return part.length === text.length ? text : part.slice(0, part.lastIndexOf('\n') + 1) || part;
}

/** Keeps each answer within an editor's limits on size and time. `more` gives what is left, the newest first. */
export function inParts(call: Toolbox['call'], patienceMs: number): Toolbox['call'] {
  const left: Promise<ToolAnswer>[] = [];

  async function give(answering: Promise<ToolAnswer>): Promise<ToolAnswer> {
    const answer = await within(patienceMs, answering);
    if (!answer) {
      left.push(answering);
      return { text: `This is still running. Call \`${MORE}\` to wait for it.`, failed: false };
    }
    const part = firstPart(answer.text);
    if (part === answer.text) return answer;
    left.push(Promise.resolve({ ...answer, text: answer.text.slice(part.length) }));
    return { ...answer, text: `${part}\n[Call \`${MORE}\` for the rest.]` };
  }

  return async (name, input) => {
    const answering = name === MORE ? left.pop() : call(name, input);
    return answering ? give(answering) : { text: 'There is no more.', failed: false };
  };
}
