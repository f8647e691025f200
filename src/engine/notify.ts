import { spawn } from 'node:child_process';
import type { Listener } from './session.ts';

/** Runs the person's `notify` command the first time that a gate opens. The details are passed in environment variables. */
export const notify: Listener = (event, { settings, repo, record, events }) => {
  const command = settings.get('notify');
  if (!command || event.type !== 'gate-opened') return;
  if (events.some((earlier) => earlier !== event && earlier.type === 'gate-opened' && earlier.key === event.key))
    return;
  const env = {
    ...process.env,
    KAIROS_RUN: record.id,
    KAIROS_GATE: event.gate.id,
    KAIROS_MESSAGE: `${record.id}: ${event.gate.title}`,
  };
  spawn(command, { shell: true, cwd: repo.root, env, stdio: 'ignore', detached: true })
    .on('error', (error) => console.error(`The notify command did not start: ${error.message}`))
    .unref();
};
