import { expect, test, vi } from 'vitest';
import { loadSettings } from '../../src/settings/settings.ts';
import { needOf } from '../../src/workspace/commands/need.ts';
import { scratch, writeFiles } from '../support/project.ts';
import { setUp } from './open.ts';

function need(output, usersFiles, refusedHosts = []) {
  const manifest = {
    'package.json': '{ "scripts": { "build": "tsc", "generate": "protoc" } }',
    '.gitignore': 'node_modules\ndist\nsrc/generated/\n*.gen.ts\n*_gen.go\n*.log',
    'manage.py': '',
  };
  const { project } = setUp({ ...manifest, ...usersFiles });
  const path = scratch();
  writeFiles(path, manifest);
  vi.stubEnv('STRIPE_KEY', 'value');
  const context = { repo: project.repo, settings: loadSettings(project.repo) };
  const found = needOf(context, { output, refusedHosts, sandboxed: true, path, env: {} });
  return found && `${found.setting}: ${found.value}`;
}

const ENV = { '.env': 'DATABASE_URL=postgres://localhost/app\nPORT=3000' };

test.each([
  ['connect ECONNREFUSED 127.0.0.1:5432', {}, 'services: localhost:5432'],
  ['connection to server at "localhost" (::1), port 5432 failed: Connection refused', {}, 'services: localhost:5432'],
  ['Error 111 connecting to localhost:6379. Connection refused.', {}, 'services: localhost:6379'],
  ['connect ECONNREFUSED 127.0.0.1:5432', ENV, 'env-files: .env'],
  ['1 validation error for Settings\nDATABASE_URL\n  Field required', ENV, 'env-files: .env'],
  ['node: .env: not found', ENV, 'env-files: .env'],
  ['No application encryption key has been specified.', { '.env': 'APP_KEY=a' }, 'env-files: .env'],
  ['The SECRET_KEY setting must not be empty.', { '.env': 'SECRET_KEY=a' }, 'env-files: .env'],
  ["KeyError: 'STRIPE_KEY'", {}, 'env-vars: STRIPE_KEY'],
  ['getaddrinfo EAI_AGAIN api.example.com', {}, 'network: api.example.com'],
  ["Cannot find module '../src/generated/api.js' imported from test/a.js", {}, 'prepare: npm run generate'],
  ['Failed to resolve import "./routes.gen" from "src/app.ts"', {}, 'prepare: npm run generate'],
  [
    "ValueError: Missing staticfiles manifest entry for 'a.css'",
    {},
    'prepare: python3 manage.py collectstatic --noinput',
  ],
  ['api/a.go:3:9: undefined: Client', { 'api/client_gen.go': '' }, 'prepare: npm run generate'],
  ['Could not find a working container runtime strategy', {}, 'docker: on'],
  [
    "Cannot find module 'node_modules/@a/b/dist/index.js'",
    { 'node_modules/@a/b/dist/a': '' },
    'prepare: npm run build',
  ],
])('"%s" names a setting', (output, files, setting) => {
  expect(need(output, files)).toBe(setting);
});

test.each([
  'injecting env (0) from .env\nAssertionError: 1 !== 2',
  'listening on PORT 3000\nAssertionError: 1 !== 2',
  "Cannot find module '../dist/new.js'",
  "Cannot find module '../src/new.js'",
  './a.go:3:9: undefined: Client',
])('"%s" is an ordinary failure, whatever telemetry was refused', (output) => {
  expect(need(output, ENV, ['telemetry.example.com'])).toBeUndefined();
});
