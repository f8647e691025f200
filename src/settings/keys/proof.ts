import { optionalKey, text } from '../key.ts';

export const proofKeys = {
  'test-changed': optionalKey(text),
};
