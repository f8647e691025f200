import { key, wholeNumber } from '../key.ts';

export const batchKeys = {
  'batch-parallel': key(wholeNumber, 3),
};
