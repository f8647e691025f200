import type { Command } from 'commander';
import { act } from '../command.ts';

const NO_OPEN = ['--no-open', 'print the address, and open no browser'] as const;

export function addWebCommands(program: Command): void {
  program.commandsGroup('In the browser:');
  act(
    program
      .command('ui')
      .description('open the dashboard: gates, runs and usage, live')
      .option('--port <number>', 'the port on 127.0.0.1 (default: a free one)')
      .option(...NO_OPEN),
    async () => (await import('../actions/ui.ts')).ui,
  );
  act(
    program
      .command('view')
      .description('show one artifact as a page')
      .argument('[file]', "a path, or a name in a run's folder such as 04-review.md")
      .option('--run <run>', 'which run, where several have the file')
      .option('--out <file>', 'where to save the page')
      .option(...NO_OPEN),
    async () => (await import('../actions/view.ts')).view,
  );
}
