import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../test/support/project.ts';

/** Runs the command, and gives its result with `megabytes`: the most memory that its own process held. */
export async function withPeakMemory(project, args) {
  const folder = scratch();
  const [hook, report] = [join(folder, 'hook.cjs'), join(folder, 'peak')];
  const record = `require('node:fs').writeFileSync(${JSON.stringify(report)}, String(process.resourceUsage().maxRSS))`;
  writeFileSync(hook, `delete process.env.NODE_OPTIONS; process.on('exit', () => ${record});`);
  const result = await project.start(args, { env: { NODE_OPTIONS: `--require ${hook}` } }).finished;
  return { ...result, megabytes: Number(readFileSync(report, 'utf8')) / 1024 };
}
