import { type Move, moveRun } from '../app/drive.ts';
import { describeEvent, taskLabel } from '../app/text/event.ts';
import type { Output } from '../app/text/output.ts';
import { runOutput } from '../app/text/run.ts';
import type { Listener } from '../engine/session.ts';
import type { Repo } from '../lib/repo.ts';
import { oneLine } from '../lib/format.ts';
import { plain } from '../lib/style.ts';
import { hasTerminal } from './terminal/ask.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** A quicker check needs no line but its result. */
const SLOW_MS = 5000;

function logToStderr(): Listener {
  const log = (line: string) => process.stderr.write(`${plain(line)}\n`);
  const pending = new Map<string, string>();
  return (event) => {
    if (event.type === 'step-done') pending.delete(event.step);
    if (event.type === 'paused' || event.type === 'rewound') pending.clear();
    if (event.type === 'activity' && event.role === 'engine') {
      const { step, text } = event;
      const logLatest = () => {
        const latest = pending.get(step);
        if (pending.delete(step)) log(`${taskLabel(step)}engine: ${oneLine(latest ?? '', 300)}…`);
      };
      if (!pending.has(step)) setTimeout(logLatest, SLOW_MS).unref();
      pending.set(step, text);
    } else if (
      event.type === 'activity' ? event.kind === 'notes' : !['gate-opened', 'paused', 'done'].includes(event.type)
    )
      describeEvent(event).forEach(log);
  };
}

/** Calls `work` with a signal that Ctrl-C aborts. A second Ctrl-C ends the process at once. */
export async function untilInterrupted<T>(work: (interruption: AbortController) => Promise<T>): Promise<T> {
  const interruption = new AbortController();
  const interrupt = () => interruption.abort();
  for (const name of SIGNALS) process.once(name, interrupt);
  try {
    return await work(interruption);
  } finally {
    for (const name of SIGNALS) process.off(name, interrupt);
  }
}

/** Moves a run with its progress on stderr. On a terminal, gates are prompts; otherwise the run waits at the first. */
export function showMove({ unattended }: { unattended?: boolean }, move: Move): Promise<Output> {
  return untilInterrupted(async (interruption) => {
    const { signal } = interruption;
    if (!hasTerminal()) return runOutput(await move({ signal, unattended, listeners: [logToStderr()] }));
    const terminal = (await import('./terminal/follow.ts')).followInTerminal(() => interruption.abort());
    const options = { signal, unattended, listeners: [terminal.listener], waitAtGates: true, waitOutLimits: true };
    const run = await move(options).finally(() => terminal.close());
    const output = runOutput(run, { gates: !signal.aborted });
    const { wrapped } = await import('./terminal/wrap.ts');
    // Commands are left whole, so that they can be copied.
    return { ...output, text: output.text?.replace(/^(?!.*kairos ).+$/gm, (line) => wrapped(line)) };
  });
}

export const showRun = (repo: Repo, id: string, options: { unattended?: boolean }) =>
  showMove(options, moveRun(repo, id));
