import type { Command } from 'commander';
import type { Output } from '../app/text/output.ts';

export interface CommonOptions {
  json?: boolean;
}

/** Receives the parsed options, then the arguments in order. Progress goes to stderr. */
export type Action = (options: never, ...args: never[]) => Promise<Output>;

/** Gives a command its action and `--json`. The action's module is loaded only when it runs, for start-up time. */
export function act(command: Command, load: () => Promise<Action>): void {
  command.option('--json', 'print one JSON value on stdout').action(async () => {
    const options = command.opts<CommonOptions>();
    const action = await load();
    const { json, text, exitCode = 0 } = await action(options as never, ...(command.processedArgs as never[]));
    const printed = options.json ? JSON.stringify(json) : text;
    if (printed) process.stdout.write(`${printed}\n`);
    process.exitCode = exitCode;
  });
}

/** Commander's parser for an option that may be given more than once. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
