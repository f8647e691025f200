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

test('a setting replaces a command, or turns it off', () => {
  expect(detect({ 'go.mod': '' }, 'test: just test\nlint: off')).toEqual({ test: 'just test' });
});
