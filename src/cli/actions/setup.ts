import { pairOf } from '../../app/reply.ts';
import { checkedModel, type Models, saveSetup, STRATEGIES } from '../../app/setup.ts';
import type { Output } from '../../app/text/output.ts';
import { loadContract } from '../../contracts/contract.ts';
import { PIPELINE_ROLES } from '../../flows/feature/rules/pipeline.ts';
import { PROFILE_MIXES } from '../../hosts/profile/mixes.ts';
import { messageOf, UsageError } from '../../lib/errors.ts';
import { columns, red } from '../../lib/style.ts';
import { roleNames } from '../../settings/roles.ts';
import { askLine, hasTerminal } from '../terminal/ask.ts';

interface SetupOptions {
  strategy?: string;
  model?: string[];
  profile?: string;
  user?: boolean;
}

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
  const strategy = asks ? await choose('Which models?', STRATEGIES) : options.strategy;
  const typed = options.model && Object.fromEntries(options.model.map((pair) => pairOf(pair, 'pm=haiku')));
  const models = typed ?? (strategy === 'custom' ? await askModels() : {});
  const mix = asks && !options.user ? await askProfile() : options.profile;
  return saveSetup({ strategy, models, mix, user: options.user });
}
