import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject } from '../support/project.ts';

const ROOT = join(import.meta.dirname, '../..');

test.each(['status', 'usage'])('a crash of the built %s command points at the source line', async (command) => {
  const project = createProject({
    'crash.cjs': "process.stdout.write = () => { throw new TypeError('unexpected'); };",
  });
  project.env.NODE_OPTIONS = `--require ${join(project.root, 'crash.cjs')}`;
  const { stderr } = await project.kairos(command);
  const [, file, line] = /\b(src\/\S+\.ts):(\d+):\d+/.exec(stderr);
  expect(readFileSync(join(ROOT, file), 'utf8').split('\n')[line - 1]).toContain('process.stdout.write');
});
