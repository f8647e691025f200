import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { expect, test } from 'vitest';
import { lastingNodePath } from '../../src/editor/generate.ts';
import { glabToken } from '../../src/trackers/logins.ts';
import { fileRules } from '../../src/workspace/sandbox/files.ts';
import { libraryRules, withExtraMounts } from '../../src/workspace/sandbox/platforms.ts';
import { scratch, writeFiles } from '../support/project.ts';
import { setUp } from './open.ts';

/** The profile that `sandbox-exec` would be given, as the shell passes it on. */
function profileFor(access = {}) {
  const { project } = setUp({ a: '' });
  const worktree = join(project.home, "it's/work");
  writeFiles(project.home, {
    "it's/work/a": '',
    '.yarnrc.yml': '',
    '.nvm/a': '',
    'Library/Application Support/glab-cli/config.yml': '',
  });
  const rules = fileRules(project.repo, { writable: [worktree], readOnly: [], readable: [], programs: [], ...access });
  const { denyRead, allowRead, allowWrite, denyWrite } = libraryRules(rules, 'darwin');
  const command = wrapCommandWithSandboxMacOS({
    command: 'true',
    needsNetworkRestriction: true,
    allowLocalBinding: true,
    readConfig: { denyOnly: denyRead, allowWithinDeny: allowRead },
    writeConfig: { allowOnly: allowWrite, denyWithinAllow: denyWrite },
  });
  const showProfile = 'env() { while [ "$1" != -p ]; do shift; done; printf %s "$2"; }';
  const script = `${showProfile}; ${withExtraMounts(command, rules, scratch(), 'darwin')}`;
  const profile = execFileSync('bash', ['-c', script], { encoding: 'utf8' });
  return { home: project.home, profile, rules: profile.split(/\n(?=[(;])/) };
}

const indexOf = (rules, ...parts) => rules.findIndex((rule) => parts.every((part) => rule.includes(part)));

test('the profile is whole, hides the home folder, and then opens toolchains and the names of parent folders', () => {
  const { home, profile, rules } = profileFor();
  const code = profile.replace(/^;.*|"(\\.|[^"\\])*"/gm, '');
  expect(code.split('(').length).toBe(code.split(')').length);
  const hidden = indexOf(rules, '(deny file-read*', `(subpath "${home}")`);
  expect(hidden).toBeGreaterThan(0);
  expect(indexOf(rules, '(allow file-read*', `(subpath "${home}/.nvm")`)).toBeGreaterThan(hidden);
  expect(indexOf(rules, '(allow file-read-data', `(literal "${home}/it's")`, `(literal "${home}")`)).toBeGreaterThan(
    hidden,
  );
  expect(profile).not.toContain('Application Support');
});

test('a hidden file looks absent, as it does on Linux', () => {
  const { home, rules } = profileFor();
  const denials = rules.filter((rule) => rule.startsWith('(deny file-read*'));
  expect(denials.map((rule) => rule.includes('(with errno ENOENT)'))).toEqual(denials.map(() => true));
  expect(indexOf(rules, '(deny file-test-existence', `"${home}/.yarnrc.yml"`)).toBeGreaterThan(0);
});

test("mktemp's and the JVM's temporary files may be written, and those of other tools may not", () => {
  const { rules } = profileFor();
  const allows = (name) =>
    rules
      .filter((rule) => rule.startsWith('(allow file-write*') && rule.includes('/var/folders'))
      .some((rule) => {
        const [wanted, unwanted] = [...rule.matchAll(/#"(.*?)"/g)].map(([, pattern]) =>
          new RegExp(pattern).test(`/private/var/folders/ab/cd/T/${name}`),
        );
        return wanted && !unwanted;
      });
  const names = ['tmp.Ab3dEf7hIj', 'mine.Ab3dEf7h/a', '.java_pid12.tmp', '.attach_pid12', 'com.google.Chrome.Ab3dEf/a'];
  const others = ['xcrun_db', 'kairos-results-Ab3dEf/a', 'com.example.autoupdate/a'];
  expect([...names, ...others].filter(allows)).toEqual(names);
  expect(indexOf(rules, 'network-bind network-inbound', 'java_pid')).toBeGreaterThan(0);
  expect(indexOf(rules, '(allow file-write*', '^/private/tmp/', '(require-not', 'kairos-')).toBeGreaterThan(0);
});

test('tests may watch files and start Chromium, and only an install may have certificates checked', () => {
  const { rules, profile } = profileFor();
  for (const parts of [
    ['mach-lookup', 'FSEvents'],
    ['mach-register', 'MachPortRendezvousServer'],
    ['(deny process-exec', 'watchman'],
  ])
    expect(indexOf(rules, ...parts)).toBeGreaterThan(0);
  expect([profile, profileFor({ installs: true }).profile].map((text) => text.includes('trustd'))).toEqual([
    false,
    true,
  ]);
});

test("glab's login is found where a new install keeps it", async () => {
  const { project } = setUp({ a: '' });
  writeFiles(project.home, {
    'Library/Application Support/glab-cli/config.yml': 'hosts:\n  gitlab.test:\n    token: mine',
  });
  expect(await glabToken('gitlab.test')).toBe('mine');
});

test("an editor is given Homebrew's link to Node, which outlasts an upgrade", () => {
  const brew = scratch();
  writeFiles(brew, { 'opt/node@22/bin/node': '' });
  expect(lastingNodePath(join(brew, 'Cellar/node@22/22.1.0/bin/node'))).toBe(join(brew, 'opt/node@22/bin/node'));
  expect(lastingNodePath()).toBe(process.execPath);
});
