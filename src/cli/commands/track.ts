import type { Command } from 'commander';
import { act, inRepo } from '../command.ts';
import { starting, withRequest } from './runs.ts';

const ADR = ['--adr <file>', 'your own decision record, in place of a drafted one'] as const;
const DRY = ['--dry', 'also check for duplicated code'] as const;
const CHANGES = ['--changes <text>', 'what you want done differently'] as const;

export function addTrackCommands(program: Command): void {
  const actions = () => import('../actions/track.ts');
  program.commandsGroup('From a recorded decision to code:');
  const track = program
    .command('track')
    .description('build a request so that every line traces to a decision')
    .usage('"<request>" [--adr <file>] [--dry], or <command>');
  const command = (name: string, description: string) => track.command(name).description(description);
  const onTrack = (name: string, description: string) => starting(command(name, description).argument('[track]'));

  act(
    withRequest(
      track.command('start', { isDefault: true }).description('start a track; the word "start" may be left out'),
    )
      .option(...ADR)
      .option(...DRY),
    async () => (await actions()).start,
  );
  act(
    command('status', "print the chain's signals, with no model; exits 1 on red")
      .argument('[track]')
      .option('--strict', 'exit 1 on yellow too, as before a merge')
      .option('--all', 'list the blue signals too'),
    async () => inRepo((await import('../../app/track-status.ts')).status),
  );
  act(
    starting(command('diagnose', 'find the phase that owns a finding, and redo it and what rests on it'))
      .argument('<finding...>')
      .option('--track <track>', 'which track, where there are several')
      .option(...DRY),
    async () => (await actions()).diagnose,
  );
  act(onTrack('continue', 'do all that a track still lacks').option(...DRY), async () => (await actions()).phase());
  act(
    withRequest(
      command('spec-design', "write a new track's ADR and spec, or revise the spec of the track that is named"),
    )
      .option(...ADR)
      .option(...CHANGES),
    async () => (await actions()).specDesign,
  );
  for (const [name, phase, description] of [
    ['type-design', 'types', 'declare the types that the spec needs'],
    ['impl-plan', 'plan', 'split the work into tasks and batches'],
    ['implement', 'implementation', 'build the tasks that are open'],
  ] as const)
    act(onTrack(name, description).option(...CHANGES), async () => (await actions()).phase(phase));
  act(onTrack('review', 'review each scope, then the whole branch'), async () => (await actions()).phase('review'));
  act(onTrack('dry', 'find and remove the duplication that the track added'), async () =>
    (await actions()).phase('dry'),
  );
}
