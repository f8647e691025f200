import type { Command } from 'commander';
import { act } from '../command.ts';
import { withRequest } from './runs.ts';

export function addTeamsCommands(program: Command): void {
  program.commandsGroup('A big job:');
  act(
    withRequest(program.command('brain').description('split a job across a team, until a command passes'))
      .usage('[options] <job>')
      .option('--done <command>', 'the command whose success proves the job (default: the brain proposes one)')
      .option('--max-rounds <count>', 'how many rounds of planning and building before you are asked (default: 30)')
      .option('--brain-model <model>', 'the model that plans (default: opus)')
      .option('--advisor <model>', 'a model that advises the brain, ranked at or above it (default: none)'),
    async () => (await import('../actions/run.ts')).brain,
  );
}
