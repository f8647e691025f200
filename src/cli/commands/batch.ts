import type { Command } from 'commander';
import { act } from '../command.ts';

export function addBatchCommands(program: Command): void {
  program.commandsGroup('A backlog:');
  act(
    program
      .command('batch')
      .description('run many requests or issues, a few at a time, under one budget')
      .argument('[requests...]', 'each in its own quotes')
      .option('-f, --file <file>', 'read requests from a file, one a line, or from stdin with -')
      .option('--parallel <count>', 'how many runs work at a time (default: 3)')
      .option('--budget <dollars>', 'the spending cap of all the runs together')
      .option('--base <rev>', 'the commit to start from (default: HEAD)')
      .option('--areas <list>', 'all, or some of analysis, development, review, delivery')
      .option('--unattended', 'pass every gate that holds nothing to decide')
      .option('--again', 'start anew the requests whose runs are done or stopped'),
    async () => (await import('../actions/batch.ts')).batch,
  );
}
