import type { Command } from 'commander';
import type { Output } from '../app/text/output.ts';
import type { Repo } from '../lib/repo.ts';
import { findRepo } from '../workspace/repo.ts';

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
    // GitHub Actions would obey "##[" in a log.
    const printed = options.json ? JSON.stringify(json)?.replaceAll('##[', '#\\u0023[') : text;
    if (printed) process.stdout.write(`${printed}\n`);
    process.exitCode = exitCode;
  });
}

/** An action that passes the current repo, the arguments and then the options to a function of `app/`. */
export const inRepo =
  (use: (repo: Repo, ...rest: never[]) => Promise<Output>): Action =>
  async (options, ...args) =>
    use(await findRepo(), ...args, options);

/** Commander's parser for an option that may be given more than once. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
