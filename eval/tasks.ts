import { coupons } from './features/coupons.ts';
import { retries } from './features/retries.ts';
import { trash } from './features/trash.ts';
import { FIXES } from './fixes.ts';

/** Mid-size tasks that reach into several modules. Their hidden tests fail if any one of those is forgotten. */
export const FEATURES = [coupons, retries, trash];

const inModule = (source) => ({ 'src/lib.js': `${source}\n` });

/**
 * `visible` is a task's existing test. `hidden` is run only afterwards, and holds nothing that the request does not
 * ask for. `solution` shows that the two can be met together.
 */
export const TASKS = [
  ...FIXES.map(({ source, solution, ...task }) => ({ ...task, files: inModule(source), solution: inModule(solution) })),
  ...FEATURES,
];
