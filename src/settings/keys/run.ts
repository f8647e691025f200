import { isAbsolute } from 'node:path';
import { UsageError } from '../../lib/errors.ts';
import { dollars, key, oneOf, optionalKey, text, yesNo } from '../key.ts';

function relativeFolder(value: string): string {
  if (isAbsolute(value) || value.split(/[\\/]/).includes('..')) {
    throw new UsageError(`"${value}" must be a folder inside the project, such as docs/qa-plans.`);
  }
  return value.replace(/\/+$/, '');
}

export const runKeys = {
  budget: key(dollars, 25),
  gates: key(oneOf('few', 'phases', 'every'), 'few'),
  'manual-qa': optionalKey(yesNo),
  'qa-dir': optionalKey(relativeFolder),
  branch: key(text, 'kairos/{run}'),
  'commit-message': key(text, '{summary}'),
  notify: optionalKey(text, 'confirmed'),
};
