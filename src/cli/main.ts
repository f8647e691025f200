import { Command, CommanderError } from 'commander';
import { description, version } from '../../package.json';
import { EXIT, explained, hasCode, messageOf, UsageError } from '../lib/errors.ts';
import { COMMAND_GROUPS } from './commands/index.ts';
import { addRunCommands } from './commands/runs.ts';
import { stackOf } from '../lib/stack.ts';
import { plain, red } from '../lib/style.ts';

const program = new Command('kairos').description(description).version(version).exitOverride();
// Shell prompts call `status` all day, and defining the other commands would only cost it time.
for (const addCommands of process.argv[2] === 'status' ? [addRunCommands] : COMMAND_GROUPS) addCommands(program);

function report(error: unknown): number {
  if (error instanceof CommanderError && error.exitCode === 0) return EXIT.ok;
  const known = explained(error);
  if (process.argv.includes('--json')) console.log(JSON.stringify({ error: messageOf(error), hint: known?.hint }));
  // Commander has printed its own message.
  if (error instanceof CommanderError) return EXIT.usage;
  const text = known ? [known.message, known.hint].filter(Boolean).join('\n') : stackOf(error);
  console.error(`${red('error:')} ${plain(text)}`);
  return known?.exitCode ?? EXIT.failed;
}

// A write can fail inside a callback that nothing awaits. Exiting is safe, since the run can resume from its journal.
process.on('uncaughtException', (error) => process.exit(report(error)));

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error) => {
  if (!hasCode(error, 'EPIPE')) throw error;
});

async function main(): Promise<void> {
  if (process.platform === 'win32')
    throw new UsageError('Kairos does not run on native Windows.', 'Install it inside WSL2.');
  // Node puts U+FFFD in place of each byte of an argument that is not UTF-8.
  if (process.argv.slice(2).some((argument) => argument.includes('\ufffd')))
    throw new UsageError(
      'An argument is not UTF-8 text: it holds the replacement character, \ufffd.',
      'Convert the text to UTF-8. If you mean that character, write U+FFFD, or give the request with -f FILE.',
    );
  await program.parseAsync();
}

main().catch((error) => (process.exitCode = report(error)));
