import { key, oneOf, optionalKey, text } from '../key.ts';

export const workspaceKeys = {
  test: optionalKey(text),
  lint: optionalKey(text),
  typecheck: optionalKey(text),
  prepare: optionalKey(text),
  sandbox: key(oneOf('on', 'off'), 'on', 'personal'),
};
