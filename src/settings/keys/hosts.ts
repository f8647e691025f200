import { UsageError } from '../../lib/errors.ts';
import { nearest } from '../../lib/nearest.ts';
import { key, list, optionalKey, text, wholeNumber } from '../key.ts';

const MODEL_ALIASES = ['opus', 'sonnet', 'haiku', 'fable'];

/** An alias, a full id, or `provider:id`. A digit, a colon or a slash tells an id from a mistyped alias. */
function modelName(value: string): string {
  const alias = value.toLowerCase();
  if (MODEL_ALIASES.includes(alias)) return alias;
  if (/^\w[!-~]*$/.test(value) && /[\d:/]/.test(value)) return value;
  const guess = nearest(alias, MODEL_ALIASES);
  const advice = guess ? `Did you mean "${guess}"?` : `Use ${MODEL_ALIASES.join(', ')} or a full model id.`;
  throw new UsageError(`"${value}" is not a model. ${advice}`);
}

/** A program and its arguments, with quotes as in a shell. No shell runs it. */
function commandWords(value: string): string[] {
  const words = value.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

export const hostKeys = {
  /** Model. `opus`, `sonnet`, `haiku`, `fable`, a full id, or `provider:id`. Default: the role's own. */
  'model.<role>': optionalKey(modelName),
  /** List. More tools for a role: `web`, or names of your MCP servers. */
  'tools.<role>': key(list, [], 'personal'),
  /** Command. Adds an ACP agent program, or replaces a known provider's command. */
  'provider.<name>': optionalKey(commandWords, 'personal'),
  /** List. Hosts, local ports, folders and variables that this agent program needs. */
  'provider-needs.<name>': key(list, [], 'personal'),
  /** Command or `off`. Formats a writer's files before the checks, but for those that were unformatted at the base. Default: detected. */
  format: optionalKey(text),
  /** Number. The replies in one agent call, after which a gate asks whether to go on. */
  'turn-limit': key(wholeNumber, 200),
  /** Seconds. An agent call that is silent for this long has failed. */
  'silence-limit': key(wholeNumber, 600),
};
