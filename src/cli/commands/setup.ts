import { Argument, type Command, Option } from 'commander';
import { act, repeated } from '../command.ts';

export function addSetupCommands(program: Command): void {
  const command = (name: string, description: string) => program.command(name).description(description);
  program.commandsGroup('Set-up:');
  act(
    command('demo', 'see a run on a sample project, with a scripted model and no account'),
    async () => (await import('../actions/demo.ts')).demo,
  );
  act(
    command('doctor', "check this machine, the account and the settings, and run the project's checks").option(
      '--no-checks',
      "leave out the project's checks",
    ),
    async () => (await import('../../app/doctor.ts')).doctor,
  );
  act(
    command('setup', "choose each role's model")
      .addOption(
        new Option('--strategy <name>', 'how to choose')
          .choices(['default', 'economy', 'custom'])
          .argParser((value) => value.toLowerCase()),
      )
      .option('--model <role=model>', 'for a custom strategy, such as pm=haiku; repeat for more', repeated)
      .option('--profile <mix>', 'route roles to several providers: default, claude-heavy or codex-heavy')
      .option('--user', 'write ~/.kairos-cfg/config, for all your projects'),
    async () => (await import('../actions/setup.ts')).setup,
  );
  act(
    command('completion', 'print a shell completion script').addArgument(
      new Argument('<shell>').choices(['bash', 'zsh', 'fish']),
    ),
    async () => (await import('../actions/completion.ts')).completionFor(program),
  );
}
