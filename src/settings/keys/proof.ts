import { UsageError } from '../../lib/errors.ts';
import { key, optionalKey, yesNo } from '../key.ts';
import { milliseconds } from './workspace.ts';

function relatedCommand(value: string): string {
  if (value.toLowerCase() === 'off') return 'off';
  if (!value.includes('{files}')) throw new UsageError(`"${value}" must be off, or a command that holds {files}.`);
  return value;
}

export const proofKeys = {
  'test-changed': optionalKey(relatedCommand),
  mutations: key(yesNo, true),
  'gap-time': optionalKey((value) => (value.toLowerCase() === 'off' ? 0 : milliseconds(value))),
};
