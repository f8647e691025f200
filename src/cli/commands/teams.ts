import type { Command } from 'commander';

export function addTeamsCommands(_program: Command): void {}
