import type { Command } from 'commander';

export function addProofCommands(program: Command): void {
  program.commandsGroup('Proof, with no model:');
}
