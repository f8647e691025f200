import type { Command } from 'commander';
import { act, inRepo, repeated } from '../command.ts';

export function addProofCommands(program: Command): void {
  program.commandsGroup('Proof, with no model:');
  act(
    program
      .command('check')
      .description('audit the working tree for a change that only looks green')
      .option('--base <rev>', 'what to compare with (default: where this branch left the main branch)')
      .option('--allow <glob>', 'paths that may change; repeat for more (default: any)', repeated)
      .option('--may-change-tests <glob>', 'tests whose expectations the task changes; repeat for more', repeated)
      .option('--strict', 'exit with 1 where the tests leave a gap, too')
      .option(
        '--accept-label <name>',
        'in CI, the label by which a maintainer accepts changed tests',
        'tests may change',
      ),
    async () => inRepo((await import('../../app/check.ts')).check),
  );
  act(
    program.command('check-hook', { hidden: true }),
    async () => (await import('../actions/check-hook.ts')).checkHook,
  );
  act(
    program
      .command('verify')
      .description('check a branch against its receipt')
      .argument('[branch]', 'a branch or commit', 'HEAD')
      .option('--rerun', 'run the checks and the audit again')
      .option('--base <rev>', 'with --rerun: the branch that the change goes into (default: the main branch)')
      .option('--done <command>', "with --rerun: a brain job's done command, if it ran on another machine"),
    async () => inRepo((await import('../../app/verify.ts')).verify),
  );
}
