import { anthropic } from '../../../src/hosts/scripted/anthropic.ts';

/** Requests to Bedrock, which a script can refuse. Its answers are a binary stream that we don't write. */
export const bedrock = {
  ...anthropic,
  serves: (path) => /\/invoke(-with-response-stream)?$/.test(path),
  read: (body, path) => anthropic.read({ ...body, model: decodeURIComponent(path.split('/').at(-2)) }, path),
};
