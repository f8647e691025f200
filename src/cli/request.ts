import { statSync } from 'node:fs';
import { text as readStream } from 'node:stream/consumers';
import { readMaterial } from '../engine/attachments.ts';
import { requireRequestSize, type StartOptions } from '../engine/start.ts';
import { messageOf, UsageError } from '../errors.ts';
import { readText } from '../files.ts';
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

async function readRequestFile(path: string): Promise<string> {
  if (path === '-') return readStream(process.stdin);
  const file = statSync(path, { throwIfNoEntry: false });
  if (!file || file.isDirectory()) throw new UsageError(`There is no file ${path}.`);
  requireRequestSize(file.size);
  return readText(path) ?? '';
}

export async function readRequest(options: RequestOptions, words: string[]): Promise<StartOptions> {
  const fromFile = options.file === undefined ? '' : await readRequestFile(options.file);
  const { base, unattended } = options;
  return {
    request: `${words.join(' ')}\n\n${fromFile}`,
    base,
    unattended,
    budgetUsd: budgetOf(options),
    material: options.attach?.map(readMaterial),
  };
}
