import type { Command } from 'commander';

export function addBatchCommands(_program: Command): void {}
