import { createInterface } from 'node:readline';
import { setImmediate, setTimeout as sleep } from 'node:timers/promises';

export const hasTerminal = (): boolean => process.stdin.isTTY && process.stderr.isTTY;

const DRAIN_MS = 30;

/** Drops keys that were pressed before a question appeared, so that they don't answer it. */
export async function discardTypeAhead(): Promise<void> {
  process.stdin.setRawMode(true).resume();
  await sleep(DRAIN_MS);
  // On a busy machine the timer may be due before the event loop has once looked for input.
  await setImmediate();
  process.stdin.setRawMode(false).pause();
}

/** A typed line. Undefined at the end of input, on Ctrl-C, and once `signal` aborts. */
export function askLine(prompt: string, signal?: AbortSignal): Promise<string | undefined> {
  if (process.stdin.readableEnded || signal?.aborted) return Promise.resolve(undefined);
  const reader = createInterface({ input: process.stdin, output: process.stderr, prompt, signal });
  let typed: string | undefined;
  reader.once('line', (line) => {
    typed = line.trim();
    reader.close();
  });
  reader.prompt();
  return new Promise((resolve) =>
    reader.once('close', () => {
      if (typed === undefined) process.stderr.write('\n');
      resolve(typed);
    }),
  );
}

/** True only for a typed yes. A blank line or the end of input is a no. */
export async function askYes(question: string): Promise<boolean> {
  await discardTypeAhead();
  return /^y(es)?$/i.test((await askLine(`${question} [y/N] `)) ?? '');
}
