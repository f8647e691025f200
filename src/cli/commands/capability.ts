import type { Command } from 'commander';
import { act, inRepo, repeated } from '../command.ts';

export function addCapabilityCommands(program: Command): void {
  program.commandsGroup('Any role on any provider:');
  const capability = program.command('capability').description('see where each role is routed, or call one');
  act(
    capability.command('list').description("show each role's provider, model and effort, and where each came from"),
    async () => inRepo((await import('../../app/capability/list.ts')).list),
  );
  act(
    capability
      .command('exec')
      .description('call one capability on the provider that it is routed to')
      .argument('<name>', 'a role, or a contract in .harness/capabilities/')
      .requiredOption('--host <host>', 'who is calling: claude, codex or another provider, or terminal')
      .requiredOption('--briefing-file <path>', 'the task, in a file inside the repo')
      .option('--timeout-seconds <n>', 'stop the agent after this long', '1800')
      .option('--allow <glob>', 'paths that a writer may change; repeat for more (default: any)', repeated)
      .option('--resume', "go on from this capability's last call"),
    async () => inRepo((await import('../../app/capability/dispatch.ts')).exec),
  );
}
