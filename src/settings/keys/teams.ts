import { key, wholeNumber } from '../key.ts';

export const teamsKeys = {
  parallel: key(wholeNumber, 4),
};
