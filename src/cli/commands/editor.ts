import type { Command } from 'commander';

export function addEditorCommands(_program: Command): void {}
