import { UsageError } from '../../errors.ts';
import { nearest } from '../../rules/nearest.ts';
import { optionalKey } from '../key.ts';

const MODEL_ALIASES = ['opus', 'sonnet', 'haiku', 'fable'];

/** An alias, or a full id. Every provider's ids hold a digit, which tells them from a mistyped alias. */
function modelName(value: string): string {
  const alias = value.toLowerCase();
  if (MODEL_ALIASES.includes(alias)) return alias;
  if (/^[\w.:/@[\]-]*\d[\w.:/@[\]-]*$/.test(value)) return value;
  const guess = nearest(alias, MODEL_ALIASES);
  const advice = guess ? `Did you mean "${guess}"?` : `Use ${MODEL_ALIASES.join(', ')} or a full model id.`;
  throw new UsageError(`"${value}" is not a model. ${advice}`);
}

export const hostKeys = {
  'model.<role>': optionalKey(modelName),
};
