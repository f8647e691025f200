import type { Command } from 'commander';
import { act, inRepo } from '../command.ts';

export const NO_ISSUE = ['--no-issue', 'take nothing in the request for an issue'] as const;

export function addTrackerCommands(program: Command): void {
  const defined = (name: string) => program.commands.find((command) => command.name() === name);
  defined('run')
    ?.option('--post', "post each approved artifact on the request's issue")
    .option('--no-post', 'post nothing, whatever the settings say')
    .option(...NO_ISSUE);
  defined('revise')?.option('--local', "leave the run's pull request out of it");
  defined('review')?.option('--post <ids>', 'on a pull request, post these findings: I1,F2 or all');

  program.commandsGroup('Issues and pull requests:');
  act(
    program
      .command('pr')
      .description("push a finished run's branch, and open or update its draft pull request")
      .argument('[run]')
      .option('--base <branch>', 'the branch to open it against')
      .option('--update', 'where the base has moved, merge it in and prove the result first')
      .option('--no-update', 'push the branch as it is, without asking')
      .option('--anyway', 'push although a commit may hold a secret or retell a security finding'),
    async () => (await import('../actions/pr.ts')).pr,
  );
  act(
    program
      .command('post')
      .description("post a run's approved artifacts on its issue; with no run, send what is waiting")
      .argument('[run]')
      .option('--cancel', 'take your yes back: nothing more of this run is posted')
      .option('--pipeline', "instead, write your corrections into the issue's KAIROS Pipeline section")
      .option('--findings <ids>', "instead, post a review's findings on its pull request: I1,F2 or all"),
    async () => inRepo((await import('../../app/post.ts')).postRun),
  );
}
