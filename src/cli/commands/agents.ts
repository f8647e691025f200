import type { Command } from 'commander';
import { act } from '../command.ts';
import { starting, withRequest } from './runs.ts';
import { NO_ISSUE } from './trackers.ts';

export function addAgentCommands(program: Command): void {
  const command = (name: string, description: string) => program.command(name).description(description);
  const actions = () => import('../actions/run.ts');
  program.commandsGroup('Agents that you start:');
  act(starting(command('context', "survey the project's stack and conventions, for later runs")), async () =>
    (await actions()).onProject('context'),
  );
  act(withRequest(command('impact', 'size a request, without starting on it')).option(...NO_ISSUE), async () =>
    (await actions()).onRequest('impact'),
  );
  act(withRequest(command('triage', 'reproduce a bug and find its cause')).option(...NO_ISSUE), async () =>
    (await actions()).onRequest('triage'),
  );
  act(starting(command('retro', 'draw lessons from a finished run').argument('[run]')), async () =>
    (await actions()).onProject('retro'),
  );
  act(starting(command('improve', 'turn recurring lessons into proposals')), async () =>
    (await actions()).onProject('improve'),
  );
  act(starting(command('audit', "make a backlog from your package manager's audit and outdated reports")), async () =>
    (await actions()).onProject('audit'),
  );
}
