import { removeScratch } from '../test/support/project.ts';
import { evaluate } from './harness.ts';
import { TASKS } from './tasks.ts';

const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } = process.env;
const wanted = process.argv.slice(2);
const tasks = TASKS.filter(({ name }) => wanted.length === 0 || wanted.includes(name));

if (!ANTHROPIC_API_KEY || tasks.length === 0) {
  console.error(
    `Usage: ANTHROPIC_API_KEY=… npm run eval [task...]\nIt spends real money. Tasks: ${TASKS.map(({ name }) => name).join(', ')}`,
  );
  process.exitCode = 2;
} else {
  console.table(await evaluate(tasks, { env: { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } }));
}
removeScratch();
