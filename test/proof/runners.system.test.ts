import { beforeAll, expect, test } from 'vitest';
import { observe } from '../../src/proof/runners/index.ts';
import { needApt, needConda, needNpm, needSandbox, succeeds } from '../support/programs.ts';
import { setUp } from '../workspace/open.ts';

beforeAll(needSandbox);

const needRuby = () => needApt('which rspec && which rake', 'ruby-rspec', 'rake');
const script = (command, fields = {}) => ({
  'package.json': JSON.stringify({ scripts: { test: command }, ...fields }),
});

/** Runs the test command that Kairos finds, in the sandbox. */
async function resultsOf(files) {
  const { workspace, base } = setUp(files, { sandbox: true });
  return workspace.withClean(base, async (clean) => observe(clean, (await clean.commands()).test, { fresh: true }));
}

/** Each gives a project whose last file has the tests "adds", "breaks" (with the error "boom") and "waits". */
const RUNNERS = {
  AVA: (modules = needNpm('ava-6.4.1', 'ava@6.4.1')) => ({
    ...script(`mkdir node_modules && ln -s ${modules}/ava node_modules && ava`),
    'test/a.js': `const test = require('ava');
      test('adds', (t) => t.pass()); test('breaks', (t) => t.fail('boom')); test.skip('waits', (t) => t.pass());`,
  }),
  tape: (modules = needNpm('tape-5.9.0', 'tape@5.9.0')) => ({
    ...script('tape test/*.js'),
    'test/a.js': `const test = require('${modules}/tape');
      test('adds', (t) => { t.ok(1); t.ok(2); t.end(); }); test('breaks', (t) => { t.ok(1); t.fail('boom'); t.ok(1); t.end(); });
      test('waits', { skip: true }, () => {});`,
  }),
  tap: (modules = needNpm('tap-16.3.10', 'tap@16.3.10')) => ({
    ...script('tap --no-coverage'),
    'test/a.js': `const { test } = require('${modules}/tap');
      test('adds', async (t) => t.ok(1)); test('breaks', async (t) => t.fail('boom')); test('waits', { skip: true }, () => {});`,
  }),
  Jasmine: () => {
    needNpm('jasmine-5.9.0', 'jasmine@5.9.0');
    return {
      ...script('jasmine spec/a.js'),
      'spec/a.js': `describe('sum', () => { it('adds', () => expect(1).toBe(1)); it('breaks', () => fail('boom')); xit('waits', () => {}); });`,
    };
  },
  Bun: () => {
    needNpm('bun-1.3.0', 'bun@1.3.0');
    return {
      'package.json': '{ "packageManager": "bun@1.3.0" }',
      'a.test.js': `describe('sum', () => { test('adds', () => {}); test('breaks', () => { throw new Error('boom'); }); test.skip('waits', () => {}); });`,
    };
  },
  'Yarn 4 with a script that starts with node': () => {
    needNpm('yarn-4.9.2', '@yarnpkg/cli-dist@4.9.2');
    return {
      ...script('node --test', { name: 'a' }),
      '.yarnrc.yml': 'nodeLinker: node-modules',
      '.kairos-cfg/config': 'prepare: YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install',
      'yarn.lock': '\n__metadata:\n  version: 8\n',
      'a.test.js': `const test = require('node:test'); test('adds', () => {}); test('breaks', () => { throw new Error('boom'); }); test.skip('waits', () => {});`,
    };
  },
  RSpec: () => {
    needRuby();
    return {
      '.rspec': '',
      'spec/a_spec.rb': `RSpec.describe('sum') { it('adds') {}; it('breaks') { raise 'boom' }; xit('waits') {} }`,
    };
  },
  minitest: () => {
    needRuby();
    return {
      Rakefile: `require 'rake/testtask'\nRake::TestTask.new { |t| t.pattern = 'test/*_test.rb' }`,
      'test/a_test.rb': `require 'minitest/autorun'\ndescribe('sum') { it('adds') { pass }; it('breaks') { flunk 'boom' }; it('waits') { skip } }`,
    };
  },
  'test-unit': () => {
    needRuby();
    return {
      Gemfile: '',
      'test/test_a.rb': `require 'test/unit'\nclass Sum < Test::Unit::TestCase\ndef test_adds; end\ndef test_breaks; flunk 'boom'; end\ndef test_waits; omit; end\nend`,
    };
  },
  PHPUnit: () => {
    needApt('which phpunit', 'phpunit');
    return {
      'phpunit.xml': '<phpunit><testsuite name="all"><directory>tests</directory></testsuite></phpunit>',
      'tests/SumTest.php': `<?php class SumTest extends PHPUnit\\Framework\\TestCase { function test_adds() { $this->assertTrue(true); }
        function test_breaks() { $this->fail('boom'); } function test_waits() { $this->markTestSkipped(); } }`,
    };
  },
  CTest: () => {
    needApt('which ctest && which make', 'cmake', 'make');
    const tests = { adds: 'true', breaks: 'sh -c "echo boom; false"', waits: 'true' };
    return {
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.10)\nproject(a NONE)\nenable_testing()
        ${Object.entries(tests)
          .map(([name, command]) => `add_test(NAME ${name} COMMAND ${command})`)
          .join('\n')}
        set_tests_properties(waits PROPERTIES DISABLED ON)`,
      'tests/sum.c': '"adds" "breaks" "waits"',
    };
  },
};

test.each(Object.keys(RUNNERS))('%s gives a result for each test', async (name) => {
  const files = RUNNERS[name]();
  const file = Object.keys(files).at(-1);
  const { tests = [], output } = await resultsOf(files);
  const byTitle = tests.map((result) => [result.titles.at(-1)?.replace('test_', ''), result]);
  expect(byTitle, output).toHaveLength(3);
  expect(Object.fromEntries(byTitle), output).toMatchObject({
    adds: { file, status: 'passed' },
    breaks: { file, status: 'failed', message: expect.stringContaining('boom') },
    waits: { file, status: 'skipped' },
  });
});

test("a Go package that does not build shows the compiler's error, also where that is in another package", async () => {
  if (!succeeds('which go')) needConda('go', 'go-nocgo');
  const { workspace, base } = setUp({
    'go.mod': 'module a.test/a\ngo 1.19\n',
    'b/b.go': 'package b\nvar B = absent\n',
    'a_test.go': 'package a\nimport _ "a.test/a/b"\n',
  });
  // An agent's worktree, since a clean one would first build the whole standard library.
  const { tests, output } = await observe(await workspace.worktree('main', base), 'go test .', { fresh: true });
  expect(output).toContain('undefined: absent');
  expect(tests).toMatchObject([{ unloadable: true, message: expect.stringContaining('undefined: absent') }]);
});
