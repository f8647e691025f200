import { homedir } from 'node:os';
import { join } from 'node:path';
import { loadContract } from '../contracts/contract.ts';
import { writeProfile } from '../hosts/profile/mixes.ts';
import { UsageError } from '../lib/errors.ts';
import { roleName } from '../lib/role-names.ts';
import { editSettingsFile } from '../settings/edit.ts';
import { KEYS } from '../settings/keys/index.ts';
import { roleNames } from '../settings/roles.ts';
import { CONFIG_FILE } from '../settings/sources.ts';
import { findRepo } from '../workspace/repo.ts';
import type { Output } from './text/output.ts';

export type Models = Record<string, string>;

export const STRATEGIES = {
  default: "each role's own model: Opus to analyse and design, Sonnet to build and review",
  economy: 'Sonnet in place of Opus, except for security; Haiku for plans and docs',
  custom: 'choose for each role',
};

const ECONOMY: Models = {
  'impact-assessment': 'sonnet',
  'bug-triage': 'sonnet',
  architect: 'sonnet',
  'context-extractor': 'sonnet',
  'qa-plan': 'haiku',
  'release-planner': 'haiku',
  documentation: 'haiku',
};

export const checkedModel = (typed: string) => KEYS['model.<role>'].parse(typed) ?? typed;

interface Setup {
  strategy?: string;
  /** By role, as the person typed both. */
  models?: Models;
  /** A mix of providers, for the repo's profile. */
  mix?: string;
  /** Saves the models for all of the person's projects. */
  user?: boolean;
}

export async function saveSetup({ strategy, models: typed = {}, mix, user }: Setup): Promise<Output> {
  const root = user ? homedir() : (await findRepo()).root;
  if (strategy && !Object.hasOwn(STRATEGIES, strategy))
    throw new UsageError(`"${strategy}" is no strategy.`, 'Use default, economy or custom.');
  const chosen = Object.entries(typed).map(([role, model]) => [loadContract(roleName(role)).role, checkedModel(model)]);
  const written = mix ? [writeProfile(await findRepo(), mix)] : [];
  const models: Models = { ...(strategy === 'economy' && ECONOMY), ...Object.fromEntries(chosen) };
  const reset = strategy === 'default' || strategy === 'economy' ? roleNames() : [];
  const lines = [...new Set([...reset, ...Object.keys(models)])].map((role) => [`model.${role}-agent`, models[role]]);
  if (lines.length > 0) {
    editSettingsFile(join(root, CONFIG_FILE), Object.fromEntries(lines));
    written.push(`${user ? '~/' : ''}${CONFIG_FILE}`);
  }
  const text =
    written.length > 0
      ? `Wrote ${written.join(' and ')}. See what is in effect: kairos capability list`
      : 'Nothing was changed.';
  return { json: { written, models }, text };
}
