import type { Command } from 'commander';
import { act } from '../command.ts';

const onFleet = (command: Command): Command =>
  command
    .option('--temporal <address>', "the Temporal server's host and port")
    .option('--remote <remote>', "the git remote that holds the runs' records, security reports included");

export function addBatchCommands(program: Command): void {
  program.commandsGroup('A backlog:');
  act(
    onFleet(program.command('batch').description('run many requests or issues, a few at a time, under one budget'))
      .option('--no-temporal', 'run on this machine, whatever the settings say')
      .option('--detach', 'with Temporal, end as soon as the workers have the batch')
      .argument('[requests...]', 'each in its own quotes')
      .option('-f, --file <file>', 'read requests from a file, one a line, or from stdin with -')
      .option('--label <name>', "take the project's open issues with this label")
      .option('--parallel <count>', 'how many runs work at a time (default: 3)')
      .option('--budget <dollars>', 'the spending cap of all the runs together')
      .option('--base <rev>', 'the commit to start from (default: HEAD)')
      .option('--areas <list>', 'all, or some of analysis, development, review, delivery')
      .option('--unattended', 'pass every gate that holds nothing to decide')
      .option('--post', 'post each approved artifact on its issue')
      .option('--no-post', 'post nothing, whatever the settings say')
      .option('--again', 'start anew the requests whose runs are done or stopped'),
    async () => (await import('../actions/batch.ts')).batch,
  );
  act(
    onFleet(program.command('watch').description('take labelled issues to green pull requests, with gates as comments'))
      .option('--no-temporal', 'run on this machine, whatever the settings say')
      .option('--once', 'end as soon as nothing can move, for cron or a CI job')
      .option('--label <name>', 'the label that starts a run (default: kairos)')
      .option('--interval <seconds>', 'the time between passes (default: 60)')
      .option('--parallel <count>', 'how many runs work at a time (default: 3)')
      .option('--budget <dollars>', "the runs' spending cap for each day (default: 50)")
      .option('--unattended', 'pass every gate that holds nothing to decide'),
    async () => (await import('../actions/watch.ts')).watch,
  );
  act(
    onFleet(program.command('worker').description('take runs from a Temporal server, until Ctrl-C')).option(
      '--parallel <count>',
      'how many runs work at a time (default: 3)',
    ),
    async () => (await import('../actions/worker.ts')).worker,
  );
}
