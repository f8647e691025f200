import { expect, test } from 'vitest';
import { loadSettings } from '../../src/settings/settings.ts';
import { projectCommands } from '../../src/workspace/commands/detect.ts';
import { scratch, writeFiles } from '../support/project.ts';
import { setUp } from './open.ts';

function detect(files, settings = '') {
  const { project } = setUp({}, { settings });
  const root = scratch();
  writeFiles(root, files);
  return projectCommands(root, loadSettings(project.repo));
}

const scripts = (names, fields = {}) => JSON.stringify({ scripts: names, ...fields });

test.each([
  [
    'npm',
    { 'package.json': scripts({ test: 'jest', lint: 'eslint', 'type-check': 'tsc' }) },
    { test: 'npm test', lint: 'npm run lint', typecheck: 'npm run type-check' },
  ],
  ['a manifest saved on Windows', { 'package.json': `\uFEFF${scripts({ test: 'jest' })}\r\n` }, { test: 'npm test' }],
  ["npm's placeholder", { 'package.json': scripts({ test: 'echo "Error: no test specified" && exit 1' }) }, {}],
  ['a broken manifest', { 'package.json': '{' }, { test: 'npm test' }],
  ['yarn', { 'package.json': scripts({ test: 'jest' }), 'yarn.lock': '' }, { test: 'yarn test' }],
  [
    'a pnpm workspace',
    {
      'package.json': '{}',
      'pnpm-workspace.yaml': "# ours\r\npackages:\r\n  # not old\r\n  - 'apps/**'\r\n  - '!apps/legacy'\r\n",
      'apps/web/site/package.json': scripts({ test: 'vitest' }),
      'apps/legacy/package.json': scripts({ test: 'vitest' }),
      'old/package.json': scripts({ test: 'vitest' }),
    },
    { test: 'pnpm --filter ./apps/web/site --no-bail run test' },
  ],
  [
    'an npm workspace',
    {
      'package.json': scripts({}, { workspaces: ['./packages/lib-*'] }),
      'packages/lib-a/package.json': scripts({ lint: 'eslint' }),
      'packages/other/package.json': scripts({ lint: 'eslint' }),
    },
    { lint: 'npm run lint -w packages/lib-a' },
  ],
  [
    'projects that all lie in folders',
    {
      'services/api/go.mod': '',
      'web/package.json': scripts({ test: 'jest' }),
      'examples/shop/package.json': scripts({ test: 'jest' }),
    },
    { test: '(cd ./services/api && go test ./...) && (cd ./web && npm test)' },
  ],
  [
    'projects at any depth',
    { 'teams/pay/api/go.mod': '', 'tools/tests/test_a.py': 'def test(): pass', 'tools/tests/fixtures/a/go.mod': '' },
    { test: '(cd ./teams/pay/api && go test ./...) && (cd ./tools && python3 -m pytest)' },
  ],
  [
    'two languages',
    { 'package.json': scripts({ test: 'jest' }), 'pom.xml': '' },
    { test: '(npm test) && (mvn -B -o test)' },
  ],
  ['make beside a folder named as its target', { Makefile: 'test:\n', 'test/a.c': '' }, { test: 'make -B test' }],
  ['pytest', { 'tests/test_a.py': 'def test(): pass' }, { test: 'python3 -m pytest' }],
  ['Django', { 'manage.py': '' }, { test: 'python3 manage.py test --noinput' }],
  [
    'Django under pytest',
    { 'manage.py': '', 'pytest.ini': '[pytest]\nDJANGO_SETTINGS_MODULE = site.settings' },
    { test: 'python3 -m pytest' },
  ],
  ['go', { 'go.mod': 'module a' }, { test: 'go test ./...', lint: 'go vet ./...' }],
  ['cargo', { 'Cargo.toml': '[workspace]' }, { test: 'cargo test --workspace --no-fail-fast' }],
  ['Maven', { 'pom.xml': '' }, { test: 'mvn -B -o test' }],
  ['Gradle', { 'build.gradle.kts': '', gradlew: '' }, { test: './gradlew --offline --no-daemon test' }],
  ['make', { Makefile: 'test := no\ncheck: all\nlint:\n' }, { test: 'make check', lint: 'make lint' }],
])('finds the commands of %s', (_, files, commands) => {
  expect(detect(files)).toEqual(commands);
});

const workflow = (script) => ({
  '.github/workflows/ci.yml': `jobs:\n  test:\n    steps:\n      - run: ${JSON.stringify(script)}\n`,
});
const PYTHON = { 'pyproject.toml': '', 'tests/test_a.py': 'def test(): pass' };

test.each([
  [
    "tox's own runner, without CI's options",
    {
      ...PYTHON,
      'check_tests.py': '',
      'tox.ini': '[testenv]\r\ncommands = coverage run --source a ./check_tests.py --xml {posargs}\r\n',
    },
    'python3 check_tests.py',
  ],
  [
    "Django's runner in tox",
    {
      ...PYTHON,
      'tox.ini':
        '[testenv]\ncommands =\n  coverage run -m django test --settings=tests.settings {posargs}\n  coverage xml',
    },
    'DJANGO_SETTINGS_MODULE=tests.settings python3 -m django test --noinput',
  ],
  [
    "pytest with tox's settings and folder",
    {
      ...PYTHON,
      'tox.ini': '[testenv]\nsetenv =\n  DJANGO_SETTINGS_MODULE = tests.site\ncommands = pytest --cov {posargs:tests}',
    },
    'DJANGO_SETTINGS_MODULE=tests.site python3 -m pytest tests',
  ],
  ['unittest in CI', { ...PYTHON, ...workflow('pip install .\nuv run python -m unittest') }, 'python3 -m unittest'],
  [
    'a script in a justfile',
    { ...PYTHON, 'bin/tests.py': '', justfile: 'test *args:\n  @python bin/tests.py {{args}}' },
    'python3 bin/tests.py',
  ],
  ['one test file in AGENTS.md', { ...PYTHON, 'AGENTS.md': 'Run `pytest tests/test_a.py`.' }, 'python3 -m pytest'],
  [
    'the script that CI runs',
    { 'package.json': scripts({ 'test:a': 'jest a', 'test:b': 'jest b' }), ...workflow('npm ci && npm run test:b') },
    'npm run test:b',
  ],
  [
    'the only test script',
    { 'package.json': scripts({ 'test:integration': 'vitest', 'test:watch': 'vitest' }) },
    'npm run test:integration',
  ],
  ['a runner in AGENTS.md', { 'package.json': '{}', 'AGENTS.md': '```sh\nnpx vitest run # all\n```' }, 'vitest run'],
  [
    'an audit after the tests',
    { 'package.json': scripts({ test: 'tape', posttest: 'npm audit' }) },
    'npm test --ignore-scripts',
  ],
  ['Bun', { 'package.json': '{}', 'bun.lock': '' }, 'bun test'],
  [
    "Go's tags in a task file",
    { 'go.mod': '', 'Taskfile.yml': 'tasks:\n  test:\n    cmds: [go test -tags unit ./...]' },
    'go test -tags unit ./...',
  ],
  [
    'scripts in CI',
    { 't/run-tests.sh': '', ...workflow('apt install a\ncd t\n./run-tests.sh') },
    'cd t && ./run-tests.sh',
  ],
  ['Jest in watch mode', { 'package.json': scripts({ test: 'jest --watchAll' }) }, 'npm test -- --watchAll=false'],
  ['Angular', { 'package.json': scripts({ test: 'ng test' }), 'yarn.lock': '' }, 'yarn test --watch=false'],
  ['a script that turns watching off', { 'package.json': scripts({ test: 'ng test --watch=false' }) }, 'npm test'],
  [
    "Hatch's script",
    { 'pyproject.toml': '[tool.hatch.envs.test.scripts]\ntest = "python -m unittest discover -s a {args}"' },
    'python3 -m unittest discover -s a',
  ],
  [
    "a task's choice of tests",
    { ...PYTHON, 'pyproject.toml': `[tool.poe.tasks]\ntest = 'pytest -x -m "not online" --cov tests'` },
    'python3 -m pytest -m "not online" tests',
  ],
  [
    'Nox',
    { ...PYTHON, 'noxfile.py': 'session.run(\n  "pytest", "tests/", *session.posargs)' },
    'python3 -m pytest tests/',
  ],
  [
    "a package's own test module in tox",
    { ...PYTHON, 'a/test/__main__.py': '', 'tox.ini': '[testenv]\ncommands = {envpython} -bb -m a.test {posargs:}' },
    'python3 -m a.test',
  ],
  [
    'a Django app below its requirements, with its own environment',
    {
      'requirements.txt': 'django',
      'AGENTS.md': '```\ncd site\npytest\n```',
      'site/manage.py': '',
      'site/shop/test_a.py': '',
      'site/env/pyvenv.cfg': '',
    },
    '(cd ./site && env/bin/python manage.py test --noinput)',
  ],
  [
    "minitest's specs",
    { Rakefile: 'task "spec" do\nend', 'spec/spec_helper.rb': 'require "minitest"', 'spec/a_spec.rb': '' },
    'rake spec',
  ],
  ["Composer's script", { 'composer.json': scripts({ tester: 'tester tests' }) }, 'composer tester'],
  [
    "Mix beside a script, and Swift's manifest without tests",
    { 'package.json': scripts({ test: 'jest' }), 'mix.exs': '', 'test/a_test.exs': '', 'Package.swift': '' },
    '(npm test) && (mix test)',
  ],
  [
    'Flutter, and not its Android project',
    { 'a/pubspec.yaml': 'sdk: flutter', 'a/test/a_test.dart': '', 'b/pubspec.yaml': '', 'b/android/build.gradle': '' },
    '(cd ./a && flutter test)',
  ],
  [
    'Mix under its own Makefile',
    { 'mix.exs': '', 'test/a_test.exs': '', Makefile: 'test:\n\tMIX_ENV=ci mix test\n' },
    'make -B test',
  ],
  [
    'a vendored CMake library',
    { 'CMakeLists.txt': 'project(a)', 'zlib/CMakeLists.txt': 'enable_testing()', Makefile: 'test:\n' },
    'make test',
  ],
  [
    'pytest in two parts',
    {
      ...PYTHON,
      'tests/unit/test_b.py': '',
      'tests/slow/test_c.py': '',
      Makefile: 'test:\n\tpytest tests/unit\n\tpytest tests/slow\n',
    },
    'python3 -m pytest',
  ],
  ['Deno', { 'deno.json': '{ "tasks": { "test": "deno test -A" } }' }, 'deno task test'],
  ['Autotools', { 'configure.ac': '', 'Makefile.am': '' }, expect.stringMatching(/^autoreconf .* make check$/)],
  ['Meson', { 'meson.build': '', 'tests/meson.build': "test('a', a)" }, expect.stringContaining('meson test')],
  [
    'Ruby in CI',
    { 't/run_tests.rb': '', ...workflow('bundle exec ruby t/run_tests.rb') },
    'bundle exec ruby t/run_tests.rb',
  ],
  ['a single file of tests', { 'requirements.txt': '', 'tests.py': 'import unittest' }, 'python3 -m unittest tests.py'],
  ['Bats', { 'test/a.bats': '' }, 'bats test'],
  [
    "a CMake option in a part's folder",
    { 'CMakeLists.txt': 'enable_testing()', 'core/CMakeLists.txt': 'cmake_dependent_option(core_build_tests "" OFF)' },
    expect.stringContaining(' -Dcore_build_tests=ON '),
  ],
  ['a broken workflow', { '.github/workflows/ci.yml': 'jobs: [' }, undefined],
  ['RSpec', { Gemfile: '', 'Gemfile.lock': '', 'spec/models/a_spec.rb': '' }, 'bundle exec rspec'],
  ['Rake', { Rakefile: 'Rake::TestTask.new do |t|\nend' }, 'rake test'],
  ['Rails', { Gemfile: '', 'bin/rails': '', 'test/a_test.rb': '' }, 'bin/rails test'],
  ['PHPUnit', { 'composer.json': '{}', 'phpunit.xml.dist': '', 'vendor/bin/phpunit': '' }, 'vendor/bin/phpunit'],
  ['.NET', { 'Shop.sln': '' }, 'dotnet test Shop.sln'],
  [
    'CMake beside a Makefile',
    { 'CMakeLists.txt': 'option(A_BUILD_TESTS "" OFF)\nenable_testing()', Makefile: 'test:\n' },
    expect.stringMatching(/^cmake -S \. -B \S+ -DA_BUILD_TESTS=ON && .* && ctest /),
  ],
])('finds the test command from %s', (_, files, command) => {
  expect(detect(files).test).toEqual(command);
});

test('a setting replaces a command, or turns it off', () => {
  expect(detect({ 'go.mod': '' }, 'test: just test\nlint: off')).toEqual({ test: 'just test' });
});
