import type { Command } from 'commander';
import { act } from '../command.ts';
import { starting, withRequest } from './runs.ts';
import { NO_ISSUE } from './trackers.ts';

export function addAgentCommands(program: Command): void {
  const command = (name: string, description: string) => program.command(name).description(description);
  const actions = () => import('../actions/agents.ts');
  program.commandsGroup('Agents that you start:');
  act(
    starting(command('context', "survey the project's stack and conventions, for later runs")),
    async () => (await actions()).context,
  );
  act(
    withRequest(command('impact', 'size a request, without starting on it')).option(...NO_ISSUE),
    async () => (await actions()).impact,
  );
  act(
    withRequest(command('triage', 'reproduce a bug and find its cause')).option(...NO_ISSUE),
    async () => (await actions()).triage,
  );
  act(
    starting(command('retro', 'draw lessons from a finished run').argument('[run]')),
    async () => (await actions()).retro,
  );
  act(starting(command('improve', 'turn recurring lessons into proposals')), async () => (await actions()).improve);
  act(
    starting(command('audit', "make a backlog from your package manager's audit and outdated reports")),
    async () => (await actions()).audit,
  );
}
