import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test } from 'vitest';
import { cleanEnv, createProject, scratch, writeFiles } from '../support/project.ts';

const ROOT = join(import.meta.dirname, '../..');
const npm = (cwd, ...args) =>
  execFileSync('npm', [...args, '--no-audit', '--no-fund', '--prefer-offline'], { cwd, stdio: 'pipe' });

// A copy, since packing builds anew, and other tests are running the built command.
let source;
beforeAll(() => {
  source = createProject({}, { name: 'kairos', commit: false });
  const tracked = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: ROOT,
    encoding: 'utf8',
  });
  for (const path of tracked.split('\0').filter(Boolean)) cpSync(join(ROOT, path), join(source.root, path));
  source.commit();
});

/** Installs the package, and gives a function that runs its command with --json. */
function installed(spec) {
  const folder = scratch();
  writeFiles(folder, { 'package.json': '{ "private": true }' });
  npm(folder, 'install', spec);
  const options = { cwd: folder, env: { ...cleanEnv(scratch()), TMPDIR: scratch() }, encoding: 'utf8' };
  return (...args) =>
    JSON.parse(spawnSync(join(folder, 'node_modules/.bin/kairos'), [...args, '--json'], options).stdout);
}

test('the tarball runs the demo outside the checkout', () => {
  const packed = scratch();
  npm(source.root, 'ci');
  npm(source.root, 'pack', '--pack-destination', packed);
  const kairos = installed(join(packed, readdirSync(packed)[0]));
  expect(kairos('demo').state).toBe('done');
  expect(kairos('worker').error).toContain('needs the Temporal SDK');
});

test('an install from a git URL runs the demo', () => {
  expect(installed(`git+${pathToFileURL(source.root).href}`)('demo').state).toBe('done');
});
