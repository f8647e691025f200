import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { needApt } from './programs.ts';
import { KAIROS, scratch } from './project.ts';
import { until } from './run.ts';

/** The built command in a real terminal. The screen ends with `exit N` once the command has. */
export function inTerminal(project, args, env = {}, program = [process.execPath, KAIROS], [width, height] = [120, 50]) {
  needApt('which tmux', 'tmux');
  const socket = ['-S', join(scratch(), 'tmux')];
  const tmux = (...words) =>
    execFileSync('tmux', [...socket, ...words], {
      cwd: project.root,
      env: { ...project.env, ...env },
      encoding: 'utf8',
    });
  tmux(
    'new-session',
    '-d',
    '-x',
    String(width),
    '-y',
    String(height),
    'sh',
    '-c',
    'trap : INT; "$@"; echo "exit $?"; sleep 600',
    'sh',
    ...program,
    ...args,
  );
  onTestFinished(() => void spawnSync('tmux', [...socket, 'kill-server']));
  const screen = () => tmux('capture-pane', '-p', '-J', '-S', '-500').trimEnd();
  return {
    screen,
    visible: () => tmux('capture-pane', '-p').trimEnd(),
    shows: (pattern) =>
      until(() => pattern.test(screen()), `the terminal to show ${pattern}`).catch((error) =>
        Promise.reject(new Error(`${error.message}\n${screen()}`)),
      ),
    press: (key) => tmux('send-keys', key),
    type: (line) => tmux('send-keys', '-l', `${line}\r`),
  };
}
