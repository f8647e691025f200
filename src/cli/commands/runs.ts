import type { Command } from 'commander';
import { act, inRepo, repeated } from '../command.ts';

const UNATTENDED = ['--unattended', 'pass every gate that holds nothing to decide'] as const;
const ATTACH = ['--attach <file>', 'an image, a PDF or a text file for the agents; repeat for more', repeated] as const;

/** The options of every command that starts a run. */
export const starting = (command: Command): Command =>
  command
    .option('--base <rev>', 'the commit to start from (default: HEAD)')
    .option('--budget <dollars>', "the run's spending cap")
    .option(...UNATTENDED);

export const withRequest = (command: Command): Command =>
  starting(
    command
      .argument('[request...]')
      .option('-f, --file <file>', 'read the request from a file, or from stdin with -')
      .option(...ATTACH),
  );

export function addRunCommands(program: Command): void {
  const command = (name: string, description: string) => program.command(name).description(description);
  const steering = (name: string, description: string) =>
    command(name, description).option('--run <run>', 'which run, where several fit');
  const answering = (name: string, description: string) =>
    steering(name, description)
      .option('--gate <id>', 'which gate, where several are open')
      .option('--answer <id=text>', "answer an agent's question, such as Q1=yes; repeat for more", repeated)
      .option(...UNATTENDED);
  const approving = (name: string, description: string) =>
    answering(name, description)
      .option(
        '--set <id=disposition>',
        'dispose of a row, such as R1=defer; the others get what is recommended',
        repeated,
      )
      .option('--option <id>', "pick one of the gate's options, by id or number")
      .option('--reason <text>', 'why, for a waiver');
  const steer = () => import('../actions/steer.ts');

  program.commandsGroup('The pipeline:');
  act(
    withRequest(command('run', 'take a request or an issue to a tested, reviewed branch')).option(
      '--areas <list>',
      'all, or some of analysis, development, review, delivery',
    ),
    async () => (await import('../actions/run.ts')).run,
  );
  act(
    command('revise', 'reopen a finished run, and prove it again')
      .usage('[options] [run] [text...]')
      .argument('[words...]')
      .option('--run <run>', 'which run')
      .option(...ATTACH)
      .option(...UNATTENDED, false),
    async () => (await steer()).revise,
  );
  act(
    command('review', 'prove and review any branch, and only report')
      .argument('[branch]', 'a branch, a commit, or a pull request by its number or address', 'HEAD')
      .option('--base <rev>', 'what to compare with (default: the main branch)')
      .option('--budget <dollars>', "the run's spending cap"),
    async () => (await import('../actions/review.ts')).review,
  );

  program.commandsGroup('Gates and steering:');
  act(approving('approve', 'approve the open gate, and go on'), async () => (await steer()).approve);
  act(
    answering('changes', 'ask for changes, or correct the pipeline')
      .argument('<text...>')
      .option(...ATTACH),
    async () => (await steer()).changes,
  );
  act(
    steering('ask', 'ask about a run or its open gate; nothing changes').argument('<question...>'),
    async () => (await steer()).ask,
  );
  act(approving('skip', 'approve, and skip the next agent'), async () => (await steer()).skip);
  act(
    steering('stop', 'stop a run; all that it has done is kept')
      .argument('[run]')
      .option('--gate <id>', 'the gate that you are answering'),
    async () => (await steer()).stop,
  );
  act(
    steering('resume', 'go on with a run that is not moving')
      .argument('[run]')
      .option('--gate <id>', 'the gate that you expect')
      .option(...UNATTENDED)
      .option('--no-unattended', 'ask at gates again'),
    async () => (await steer()).resume,
  );
  act(
    steering('tell', 'correct the agent that is working now').argument('<text...>'),
    async () => (await steer()).tell,
  );
  act(
    steering('back', 'do a phase again, and all that follows it')
      .argument('<phase>')
      .option(...UNATTENDED, false),
    async () => (await steer()).back,
  );

  program.commandsGroup('Where things stand:');
  act(
    command('status', 'list the runs, or show one')
      .argument('[run]')
      .option('--all', 'all of an open gate, with nothing folded or cut'),
    async () => {
      const { status } = await import('../../app/status.ts');
      return inRepo((repo, name: string | undefined, { all }: { all?: boolean }) => status(repo, name, all));
    },
  );
  act(
    command('log', "show a run's steps")
      .argument('[run]')
      .option('-f, --follow', "show the agents' words and edits too, until the run pauses"),
    async () => (await import('../actions/log.ts')).log,
  );
  act(
    command('diff', "show a run's change").argument('[run]').option('--stat', 'only the files'),
    async () => (await import('../actions/diff.ts')).diff,
  );
  act(command('usage', 'tokens, cost and time by role, model and run').argument('[run]'), async () =>
    inRepo((await import('../../app/usage.ts')).usage),
  );

  program.commandsGroup('Taking the result:');
  act(
    command('merge', 'merge finished runs into your branch, in order, proving each combined tree').argument(
      '[runs...]',
    ),
    async () => inRepo((await import('../../app/merge.ts')).mergeRuns),
  );
  act(
    command('clean', 'remove the worktrees of finished runs; branches stay').argument(
      '[run]',
      'also one that is not finished',
    ),
    async () => inRepo((await import('../../app/clean.ts')).clean),
  );
}
