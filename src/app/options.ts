import { readMaterial } from '../engine/attachments.ts';
import { requireRequestSize, type StartOptions } from './start.ts';
import { messageOf, UsageError } from '../lib/errors.ts';
import { readInput } from '../lib/read-input.ts';
import { dollars } from '../settings/key.ts';

/** The options of every command that starts a run. */
export interface StartingOptions {
  base?: string;
  budget?: string;
  unattended?: boolean;
}

export interface RequestOptions extends StartingOptions {
  file?: string;
  attach?: string[];
}

export function budgetOf({ budget }: StartingOptions): number | undefined {
  try {
    return budget === undefined ? undefined : dollars(budget);
  } catch (error) {
    throw new UsageError(`--budget: ${messageOf(error)}`);
  }
}

export async function readRequest(options: RequestOptions, words: string[]): Promise<StartOptions> {
  const fromFile = options.file === undefined ? '' : await readInput(options.file, requireRequestSize);
  const { base, unattended } = options;
  return {
    request: `${words.join(' ')}\n\n${fromFile}`,
    base,
    unattended,
    budgetUsd: budgetOf(options),
    material: options.attach?.map(readMaterial),
  };
}
