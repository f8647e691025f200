import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { EDITOR_NAMES } from '../../editor/names.ts';
import { act } from '../command.ts';

function seconds(typed: string): number {
  if (Number(typed) > 0 && Number(typed) <= 86_400) return Number(typed);
  throw new InvalidArgumentError('Give a number of seconds, up to a day.');
}

export function addEditorCommands(program: Command): void {
  program.commandsGroup('Editors:');
  act(
    program
      .command('install')
      .description('put the agents, commands and engine into an editor, or a kairos watch job into CI')
      .addArgument(new Argument('<host>').choices([...EDITOR_NAMES, 'github', 'gitlab']))
      .option('--check', 'for claude: only a hook that runs kairos check whenever a session stops')
      .option('--remote <repo>', "for github and gitlab: the private repo that holds the watch job's state")
      .option('--package <url>', 'for github and gitlab: where the job installs Kairos from, with its commit')
      .option('--copy', 'for claude: files under .claude/ that you can edit, in place of the plugin')
      .option('--user', 'for all your projects')
      .option('--default', 'for claude: make the orchestrator your default agent in this project')
      .option('--yes', "bring Kairos's own files up to date without asking")
      .option('--uninstall', 'take out what the same command put in'),
    async () => (await import('../actions/install.ts')).install,
  );
  act(
    program
      .command('mcp')
      .description('serve the engine to an editor, which starts this itself')
      .addOption(new Option('--host <name>', 'the editor').choices(EDITOR_NAMES).default('claude'))
      .option('--plugin <folder>', 'the Claude Code plugin that holds the agents')
      .option('--project <folder>', 'where the project is, if not here')
      .option('--patience <seconds>', 'how long a tool call may take before it answers "not yet"', seconds),
    async () => (await import('../actions/mcp.ts')).mcp,
  );
}
