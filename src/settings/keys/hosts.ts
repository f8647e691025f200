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
  'model.<role>': optionalKey(modelName),
  'tools.<role>': key(list, [], 'personal'),
  'provider.<name>': optionalKey(commandWords, 'personal'),
  'provider-needs.<name>': key(list, [], 'personal'),
  format: optionalKey(text),
  'turn-limit': key(wholeNumber, 200),
  'silence-limit': key(wholeNumber, 600),
};
