import { key, wholeNumber } from '../key.ts';

export const teamsKeys = {
  /** Number. How many writers of one run work at once. */
  parallel: key(wholeNumber, 4),
};
