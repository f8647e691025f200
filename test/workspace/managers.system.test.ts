import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { observeParts } from '../../src/proof/checks/parts.ts';
import { needApt, needConda, needNpm, needSandbox } from '../support/programs.ts';
import { writeFiles } from '../support/project.ts';
import { commitFiles, setUp } from './open.ts';
import { asUser, startRegistry } from './registry.ts';

// Projects as their own package managers install them. Each test changes the source, to show whose source the tests load.

beforeAll(needSandbox);

async function testAfter(change, { project, workspace }) {
  const commit = await commitFiles(workspace, project.commit(), change);
  return workspace.withClean(commit, async (clean) =>
    observeParts(clean, (await clean.commands()).test, { fresh: true }),
  );
}

test('pnpm 11 uses the install that the user made without `CI`', async () => {
  const programs = [join(needNpm('pnpm-11.29.2', 'pnpm@11.29.2'), '.bin'), needConda('node-22', 'nodejs=22')];
  const registry = await startRegistry();
  onTestFinished(registry.close);
  registry.publish('dep', { 'index.js': 'module.exports = "dep"' });
  const files = {
    '.gitignore': 'node_modules',
    'package.json': JSON.stringify({ scripts: { test: 'node a.js' }, dependencies: { dep: '1.0.0' } }),
    'pnpm-workspace.yaml': 'minimumReleaseAge: 0\nverifyDepsBeforeRun: install\n',
  };
  const opened = setUp(files, { sandbox: true, env: { PATH: [...programs, process.env.PATH].join(':') } });
  writeFiles(opened.project.home, registry.userSettings);
  await asUser(opened.project, 'env -u CI pnpm install');
  const result = await testAfter({ 'a.js': 'console.log("edited", require("dep"))' }, opened);
  expect(result, result.output).toMatchObject({ exitCode: 0, output: expect.stringContaining('edited dep') });
});

test("Bundler loads the checkout's gem, with the user's ignored lockfile", async () => {
  needApt('which rspec && which bundle', 'ruby-rspec', 'bundler');
  const opened = setUp(
    {
      '.gitignore': 'Gemfile.lock',
      Gemfile: 'source "https://gems.test"\ngemspec\ngem "rspec"',
      'shop.gemspec': 'Gem::Specification.new("shop", "1") { |gem| gem.summary = gem.author = "shop" }',
      'lib/shop.rb': 'PRICE = 1',
      'spec/shop_spec.rb': 'require "shop"\nRSpec.describe("shop") { it("asks 2") { expect(PRICE).to eq(2) } }',
    },
    { sandbox: true },
  );
  await asUser(opened.project, 'bundle install --local');
  const result = await testAfter({ 'lib/shop.rb': 'PRICE = 2' }, opened);
  expect(result, result.output).toMatchObject({ exitCode: 0, tests: [{ titles: ['shop', 'asks 2'] }] });
});

test("Composer's autoloader loads the checkout's classes", async () => {
  needApt('which phpunit && which composer', 'phpunit', 'composer');
  const shop = (price) => `<?php namespace Shop; class Shop { const PRICE = ${price}; }`;
  const opened = setUp(
    {
      '.gitignore': 'vendor\ncomposer.lock',
      'composer.json': JSON.stringify({
        repositories: { 'packagist.org': false },
        autoload: { 'psr-4': { 'Shop\\': 'src/' } },
        scripts: { test: 'phpunit --bootstrap vendor/autoload.php tests' },
      }),
      'src/Shop.php': shop(1),
      'tests/ShopTest.php':
        '<?php class ShopTest extends PHPUnit\\Framework\\TestCase { function testPrice() { $this->assertSame(2, Shop\\Shop::PRICE); } }',
    },
    { sandbox: true },
  );
  await asUser(opened.project, 'composer install --no-interaction --optimize-autoloader');
  const result = await testAfter({ 'src/Shop.php': shop(2) }, opened);
  expect(result, result.output).toMatchObject({ exitCode: 0, tests: [{ status: 'passed' }] });
});

test('a Python project in a folder runs in its own virtual environment', async () => {
  const opened = setUp({ '.gitignore': '.venv', 'api/pyproject.toml': '' }, { sandbox: true });
  await asUser(
    opened.project,
    'python3 -m venv --without-pip api/.venv && cd api/.venv/lib/*/site-packages && touch installed.py',
  );
  const source = 'import unittest\nimport installed\nclass A(unittest.TestCase):\n  def test_a(self): pass';
  const result = await testAfter({ 'api/tests/test_a.py': source }, opened);
  expect(result, result.output).toMatchObject({ exitCode: 0, tests: [{ file: 'api/tests/test_a.py' }] });
});
