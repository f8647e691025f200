import { key, wholeNumber, yesNo } from '../key.ts';

export const trackKeys = {
  'track-batch-lines': key(wholeNumber, 500),
  'track-thorough': key(yesNo, false),
  'track-dry': key(yesNo, false),
};
