import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { KairosError } from '../lib/errors.ts';
import { killGroup, spawnOwned } from '../lib/processes.ts';
import type { Settings } from '../settings/settings.ts';
import { type Extras, extrasFor } from './extras.ts';
import { countTurns, type Turns } from './turns.ts';
import type { AgentCall, AgentOutcome, AgentTool } from '../engine/host.ts';

/** What a host gets for running its agent program during one call. */
export interface HostSession {
  /** An empty folder that is deleted when the program exits. */
  scratch: string;
  /** Aborts when the call has ended, in whatever way. */
  over: AbortSignal;
  /** The engine's tools. The program is not counted as silent while it waits for one. */
  tools: AgentTool[];
  extras: Extras;
  turns: Turns;
  start(
    program: string,
    args: string[],
    options: { cwd?: string; env: NodeJS.ProcessEnv },
  ): ChildProcessWithoutNullStreams;
  resetSilence: () => void;
  fail: (error: unknown) => void;
  /** Ends the call at once, with what `outcome` gives or throws. */
  end(outcome: () => AgentOutcome): void;
}

const STDERR_KEPT = 1500;

/** Some programs find a conversation by their working folder, so each conversation's has the same path every time. */
function makeScratch({ conversation }: AgentCall): string {
  const folder = join(
    realpathSync(tmpdir()),
    `kairos-host-${basename(conversation?.folder ?? randomUUID()).slice(-12)}`,
  );
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { mode: 0o700 });
  return folder;
}

/** Runs a call on any host, with a time limit on silence, cancellation, and clean-up of its process and files. */
export async function supervise(
  call: AgentCall,
  settings: Settings,
  converse: (session: HostSession) => Promise<AgentOutcome>,
  turns = countTurns(call, settings.get('turn-limit')),
): Promise<AgentOutcome> {
  call.signal.throwIfAborted();
  const scratch = makeScratch(call);
  const over = new AbortController();
  const seconds = settings.get('silence-limit');
  let child: ChildProcessWithoutNullStreams | undefined;
  let exited: Promise<unknown> | undefined;
  let toolsAtWork = 0;

  try {
    return await new Promise<AgentOutcome>((resolve, reject) => {
      const silence = setTimeout(() => {
        const reason = `${call.route.provider} was silent for ${seconds} s (setting: silence-limit).`;
        if (toolsAtWork === 0) resolve({ status: 'no-result', reason });
      }, seconds * 1000);
      const resetSilence = () => {
        if (!over.signal.aborted) silence.refresh();
      };
      over.signal.addEventListener('abort', () => clearTimeout(silence));
      call.signal.addEventListener('abort', () => reject(call.signal.reason), { signal: over.signal });

      const watched = (tool: AgentTool): AgentTool => ({
        ...tool,
        call(...args) {
          toolsAtWork++;
          return tool.call(...args).finally(() => {
            toolsAtWork--;
            resetSilence();
          });
        },
      });

      const start: HostSession['start'] = (program, args, options) => {
        over.signal.throwIfAborted();
        const started = spawnOwned(program, args, options);
        let stderr = '';
        const crashed = (cause: string) =>
          reject(new KairosError(`${call.route.provider} ended before its agent did. ${cause}`, 'See: kairos doctor'));
        started.stdin.on('error', () => {});
        started.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-STDERR_KEPT)));
        started.once('error', (error) => crashed(error.message));
        started.once('close', (code, signal) =>
          crashed(stripVTControlCharacters(stderr).trim() || `Exit: ${signal ?? code}.`),
        );
        exited = new Promise((done) => started.once('exit', done).once('error', done));
        child = started;
        return started;
      };

      const end: HostSession['end'] = (outcome) => void Promise.resolve().then(outcome).then(resolve, reject);
      const tools = call.tools.map(watched);
      const extras = extrasFor(call.role, settings);
      converse({ extras, scratch, over: over.signal, tools, turns, start, resetSilence, fail: reject, end }).then(
        resolve,
        (error) =>
          // A broken pipe is reported before the program's exit, whose error is more useful, so wait for that.
          setTimeout(reject, error instanceof KairosError ? 0 : 200, error),
      );
    });
  } finally {
    if (child) killGroup(child);
    over.abort();
    // The next call may use the same folders.
    await exited;
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
