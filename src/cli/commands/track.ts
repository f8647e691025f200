import type { Command } from 'commander';

export function addTrackCommands(_program: Command): void {}
