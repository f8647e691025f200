import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { needApt } from '../support/programs.ts';
import { scratch } from '../support/project.ts';
import { until } from '../support/run.ts';

/** A program in a real terminal, on a tmux server of its own. */
export function inTerminal(project, ...command) {
  needApt('which tmux', 'tmux');
  const socket = join(scratch(), 's');
  const tmux = (...args) => execFileSync('tmux', ['-S', socket, ...args], { env: project.env, encoding: 'utf8' });
  tmux('new-session', '-d', '-x', '140', '-y', '60', '-c', project.root, ...command);
  const screen = () => tmux('capture-pane', '-p');
  return {
    screen,
    press: (...keys) => tmux('send-keys', ...keys),
    type: (text) => tmux('send-keys', '-l', text),
    shows: (pattern) =>
      until(() => pattern.test(screen()), String(pattern)).catch((error) => {
        throw new Error(`${error.message}\n${screen()}`);
      }),
    close: () => tmux('kill-server'),
  };
}
