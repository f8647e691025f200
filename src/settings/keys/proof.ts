import { UsageError } from '../../lib/errors.ts';
import { key, optionalKey, yesNo } from '../key.ts';
import { milliseconds } from './workspace.ts';

function relatedCommand(value: string): string {
  if (value.toLowerCase() === 'off') return 'off';
  if (!value.includes('{files}')) throw new UsageError(`"${value}" must be off, or a command that holds {files}.`);
  return value;
}

export const proofKeys = {
  /**
   * Command or `off`. Runs the tests related to `{files}` between full runs. `off` always runs all. Default: tests
   * that name a changed module.
   */
  'test-changed': optionalKey(relatedCommand),
  /** Yes or no. Whether the proof breaks a function on purpose, to see that a new test can fail. */
  mutations: key(yesNo, true),
  /** Time or `off`. The limit of the search for gaps. Default: five times the suite, from 1 to 5 minutes. */
  'gap-time': optionalKey((value) => (value.toLowerCase() === 'off' ? 0 : milliseconds(value))),
};
