export { batch } from './batch.ts';
export { flow } from './flow.ts';
export { run } from './run.ts';
