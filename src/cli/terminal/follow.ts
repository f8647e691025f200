import { answerHeldRun } from '../../app/steer.ts';
import { eventLines } from '../../app/text/event.ts';
import type { Listener, Session } from '../../engine/session.ts';
import { messageOf } from '../../lib/errors.ts';
import { dim, plain, red } from '../../lib/style.ts';
import { promptGate } from './gate.ts';
import { showProgress } from './progress.ts';

const SHOWN_OTHERWISE = new Set(['agent-started', 'gate-opened', 'paused', 'done']);

/** Shows a run's progress in the terminal, and asks each gate in turn. `leave` is called if the person ends the input. */
export function followInTerminal(leave: () => void): { listener: Listener; close(): Promise<void> } {
  const progress = showProgress();
  const prompts = new Map<string, AbortController>();
  let queue = Promise.resolve();

  async function ask(session: Session, step: string, signal: AbortSignal): Promise<void> {
    const { repo, record } = session;
    const gate = record.gates.get(step);
    if (!gate || signal.aborted) return;
    const typed = await progress.hiddenDuring(() => promptGate(repo, session.summary(), gate, signal));
    if (signal.aborted) return;
    if (!typed) return leave();
    await answerHeldRun(session, gate, typed, 'terminal');
  }

  const endPrompts = () => prompts.forEach((prompt) => prompt.abort());
  return {
    listener(event, session) {
      progress.follow(event, session);
      if (event.type === 'gate-opened') {
        const prompt = new AbortController();
        prompts.set(event.step, prompt);
        queue = queue
          .then(() => ask(session, event.step, prompt.signal))
          .catch((error) => progress.print(red(messageOf(error))));
      }
      // Another terminal may have answered.
      if (event.type === 'gate-answered') prompts.get(event.step)?.abort();
      if (event.type === 'paused' || event.type === 'rewound') endPrompts();
      if (event.type === 'activity' && event.kind !== 'notes') return;
      if (SHOWN_OTHERWISE.has(event.type) || (event.type === 'gate-answered' && event.answer.via === 'terminal'))
        return;
      for (const { text, failed } of eventLines(event)) progress.print((failed ? red : dim)(plain(text)));
    },
    async close() {
      endPrompts();
      await queue;
      progress.close();
    },
  };
}
