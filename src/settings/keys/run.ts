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
  /** Dollars. Each run's spending cap. `--budget` overrides it. */
  budget: key(dollars, 25),
  /** `few`, `phases` or `every`. How often a feature asks you. */
  gates: key(oneOf('few', 'phases', 'every'), 'few'),
  /** Yes or no. Whether the team wants QA plans. Default: asked when it matters. */
  'manual-qa': optionalKey(yesNo),
  /** Folder. Where an approved QA plan is also committed. */
  'qa-dir': optionalKey(relativeFolder),
  /** Template. The name of a run's branch. `{slug}` is the run's name without its prefix. */
  branch: key(text, 'kairos/{run}'),
  /** Template. A commit's subject, from `{summary}`, `{run}`, `{role}` and `{issue}`. Default: the repo's style. */
  'commit-message': key(text, '{summary}'),
  /** Command. Runs when a gate opens, with `$KAIROS_RUN`, `$KAIROS_GATE` and `$KAIROS_MESSAGE`. */
  notify: optionalKey(text, 'confirmed'),
};
