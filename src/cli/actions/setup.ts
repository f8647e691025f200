import { homedir } from 'node:os';
import { join } from 'node:path';
import { messageOf, UsageError } from '../../lib/errors.ts';
import { PROFILE_MIXES, writeProfile } from '../../hosts/profile/mixes.ts';
import { loadContract } from '../../contracts/contract.ts';
import { roleNames } from '../../settings/roles.ts';
import { PIPELINE_ROLES } from '../../flows/feature/rules/pipeline.ts';
import { roleName } from '../../lib/role-names.ts';
import { editSettingsFile } from '../../settings/edit.ts';
import { KEYS } from '../../settings/keys/index.ts';
import { CONFIG_FILE } from '../../settings/sources.ts';
import { findRepo } from '../../workspace/repo.ts';
import type { Output } from '../../app/text/output.ts';
import { pairOf } from '../../app/reply.ts';
import { columns, red } from '../../lib/style.ts';
import { askLine, hasTerminal } from '../terminal/ask.ts';

interface SetupOptions {
  strategy?: string;
  model?: string[];
  profile?: string;
  user?: boolean;
}

type Models = Record<string, string>;

const STRATEGIES = {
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

async function ask(prompt: string): Promise<string> {
  const typed = await askLine(prompt);
  if (typed === undefined) throw new UsageError('Nothing was changed.');
  return typed;
}

async function choose(question: string, choices: Record<string, string>): Promise<string> {
  const names = Object.keys(choices);
  process.stderr.write(
    `${question}\n${columns(Object.entries(choices).map((choice, index) => [`  ${index + 1}`, ...choice]))}\n`,
  );
  for (;;) {
    const typed = (await ask('> ')).toLowerCase();
    const chosen = names[Number(typed) - 1] ?? names.find((name) => name === typed);
    if (chosen) return chosen;
  }
}

const checkedModel = (typed: string) => KEYS['model.<role>'].parse(typed) ?? typed;

async function askModels(): Promise<Models> {
  const models: Models = {};
  for (const role of PIPELINE_ROLES.filter((name) => roleNames().includes(name))) {
    for (let typed; (typed = await ask(`${role} (Enter leaves it; its own is ${loadContract(role).model}): `)); ) {
      try {
        models[role] = checkedModel(typed);
        break;
      } catch (error) {
        process.stderr.write(`${red(messageOf(error))}\n`);
      }
    }
  }
  return models;
}

function typedModels(pairs: string[]): Models {
  const entries = pairs.map((pair) => pairOf(pair, 'pm=haiku'));
  return Object.fromEntries(entries.map(([role, model]) => [loadContract(roleName(role)).role, checkedModel(model)]));
}

async function askProfile(): Promise<string | undefined> {
  const mixes = Object.entries(PROFILE_MIXES).map(([name, { description }]) => [name, description]);
  const mix = await choose('Which providers?', {
    unchanged: 'as they are; with no profile, every role runs on Claude',
    ...Object.fromEntries(mixes),
  });
  return mix === 'unchanged' ? undefined : mix;
}

export async function setup(options: SetupOptions): Promise<Output> {
  const asks = !options.strategy && !options.model && !options.profile;
  if (!hasTerminal() && (asks || (options.strategy === 'custom' && !options.model))) {
    throw new UsageError(
      'There is no terminal to ask on.',
      'Say it with options: kairos setup --strategy economy, or --model pm=haiku',
    );
  }
  const root = options.user ? homedir() : (await findRepo()).root;
  const strategy = asks ? await choose('Which models?', STRATEGIES) : options.strategy;
  if (strategy && !Object.hasOwn(STRATEGIES, strategy))
    throw new UsageError(`"${strategy}" is no strategy.`, 'Use default, economy or custom.');
  const chosen = options.model ? typedModels(options.model) : strategy === 'custom' ? await askModels() : {};
  const mix = asks && !options.user ? await askProfile() : options.profile;

  const written = mix ? [writeProfile(await findRepo(), mix)] : [];
  const models = { ...(strategy === 'economy' && ECONOMY), ...chosen };
  const reset = strategy === 'default' || strategy === 'economy' ? roleNames() : [];
  const lines = [...new Set([...reset, ...Object.keys(models)])].map((role) => [`model.${role}-agent`, models[role]]);
  if (lines.length > 0) {
    editSettingsFile(join(root, CONFIG_FILE), Object.fromEntries(lines));
    written.push(`${options.user ? '~/' : ''}${CONFIG_FILE}`);
  }
  const text =
    written.length > 0
      ? `Wrote ${written.join(' and ')}. See what is in effect: kairos capability list`
      : 'Nothing was changed.';
  return { json: { written, models }, text };
}
