import { readMaterial } from '../engine/attachments.ts';
import { parseAreas } from '../flows/feature/rules/areas.ts';
import type { Area } from '../flows/feature/rules/pipeline.ts';
import { messageOf, UsageError } from '../lib/errors.ts';
import { readInput } from '../lib/read-input.ts';
import { dollars } from '../settings/key.ts';
import { requireRequestSize, type StartOptions } from './start.ts';

/** The options of every command that starts a run. */
export interface StartingOptions {
  base?: string;
  budget?: string;
  unattended?: boolean;
}

export interface RequestOptions extends StartingOptions {
  file?: string;
  attach?: string[];
  areas?: string;
  issue?: boolean;
  post?: boolean;
}

/** Parses what a person typed for an option. An error names the option. */
export function parseOption<T>(flag: string, typed: string | undefined, parse: (value: string) => T): T | undefined {
  try {
    return typed === undefined ? undefined : parse(typed.trim());
  } catch (error) {
    throw new UsageError(`${flag}: ${messageOf(error)}`);
  }
}

export const budgetOf = ({ budget }: StartingOptions): number | undefined => parseOption('--budget', budget, dollars);

export function areasOf(typed: string | undefined): Area[] | undefined {
  if (typed === undefined) return undefined;
  const { areas, warnings } = parseAreas(typed);
  if (!areas || warnings[0]) throw new UsageError(`--areas: ${warnings[0] ?? 'name at least one area.'}`);
  return areas;
}

/** Reads the request and the files that it names, and checks the options. */
export async function readRequest(options: RequestOptions, words: string[]): Promise<StartOptions> {
  const fromFile = options.file === undefined ? '' : await readInput(options.file, requireRequestSize);
  const { base, unattended, issue, post } = options;
  return {
    request: `${words.join(' ')}\n\n${fromFile}`,
    base,
    unattended,
    issue,
    post,
    areas: areasOf(options.areas),
    budgetUsd: budgetOf(options),
    material: options.attach?.map(readMaterial),
  };
}
