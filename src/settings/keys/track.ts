import { key, wholeNumber, yesNo } from '../key.ts';

export const trackKeys = {
  /** Number. The planned lines that a track implements before it proves them. */
  'track-batch-lines': key(wholeNumber, 500),
  /** Yes or no. Gives a track a gate for each part of its design, a planner and every review. */
  'track-thorough': key(yesNo, false),
  /** Yes or no. Whether a track looks for duplicated code. */
  'track-dry': key(yesNo, false),
};
