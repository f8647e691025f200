import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { needApt, needNpm, needSandbox, succeeds } from '../../support/programs.ts';
import { createScriptedProject, read, shell, until, write } from '../../support/run.ts';
import { asUser } from '../registry.ts';
import { approveAll, pipeline, wrote } from './drive.ts';

const PASSWORD = 'tr0ub4dor-and-3';

beforeAll(() => {
  needSandbox();
  needApt('ls /usr/lib/postgresql/*/bin/initdb', 'postgresql');
  needNpm('pnpm-10.33.0', 'pnpm@10.33.0');
});

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function startPostgres() {
  const output = (command) => execFileSync('sh', ['-c', command], { encoding: 'utf8' }).trim();
  const programs = output('ls -d /usr/lib/postgresql/*/bin | tail -1');
  const folder = mkdtempSync(join(tmpdir(), 'kairos-postgres-'));
  // PostgreSQL refuses to run as root.
  const uid = process.getuid() === 0 ? Number(output('id -u postgres')) : process.getuid();
  chownSync(folder, uid, -1);
  writeFileSync(join(folder, 'password'), PASSWORD);
  const options = { cwd: folder, uid, stdio: 'ignore' };
  const setUp = ['-D', 'data', '-U', 'shop', '--pwfile=password', '--auth=scram-sha-256', '--no-sync'];
  execFileSync(join(programs, 'initdb'), setUp, options);

  const port = await freePort();
  const server = spawn(
    join(programs, 'postgres'),
    ['-D', 'data', '-h', '127.0.0.1', '-p', `${port}`, '-k', ''],
    options,
  );
  onTestFinished(async () => {
    server.kill('SIGQUIT');
    await once(server, 'exit');
    rmSync(folder, { recursive: true });
  });
  await until(() => succeeds(`${programs}/pg_isready -h 127.0.0.1 -p ${port}`), 'PostgreSQL');
  return port;
}

const manifest = (fields) => JSON.stringify({ type: 'module', version: '1.0.0', ...fields });
const testOf = (title, assertion) =>
  `import assert from 'node:assert/strict';\nimport { test } from 'node:test';\nimport { total } from 'db';\n\ntest('${title}', () => {\n  ${assertion};\n});\n`;

const SHOP = {
  '.gitignore': 'node_modules\n.env\n',
  'package.json': '{ "private": true }',
  'pnpm-workspace.yaml': "packages:\n  - 'packages/*'\n",
  'packages/db/package.json': manifest({ name: 'db', main: 'index.js' }),
  'packages/db/index.js': `import { execFileSync } from 'node:child_process';

const query = (sql) => execFileSync('psql', ['-Atc', sql, process.env.DATABASE_URL], { encoding: 'utf8' });
export const total = (prices) => Number(query(\`select max(price) from unnest(array[\${prices}]) price\`));
`,
  'packages/api/package.json': manifest({
    name: 'api',
    scripts: { test: 'node --env-file=../../.env --test' },
    dependencies: { db: 'workspace:*' },
  }),
  'packages/api/one.test.js': testOf('one price is the total', 'assert.equal(total([4]), 4)'),
};

test('a bug is fixed in a pnpm workspace with PostgreSQL and a .env, whose password goes nowhere', async () => {
  const port = await startPostgres();
  const lookForPassword = [
    read('.env'),
    { name: 'Grep', input: { pattern: 'DATABASE_URL=', output_mode: 'content', glob: '.env' } },
    shell('cat .env; echo "// $(cat .env)" >> packages/db/index.js'),
    read('packages/db/index.js'),
  ];
  const fix = [
    shell('sed -i s/max/sum/ packages/db/index.js'),
    write('packages/api/total.test.js', testOf('adds prices', 'assert.equal(total([2, 3]), 5)')),
  ];
  const tasks = {
    ...pipeline({ files: ['packages/db/index.js'], criterion: 'Prices add up', impact: { kind: 'bug' } }),
    implement: [
      { tools: lookForPassword },
      { tools: fix },
      { tools: [shell('pnpm -r test')] },
      wrote('Sum prices', 'adds prices'),
    ],
  };
  const project = await createScriptedProject(tasks, SHOP, { sandbox: true });
  await asUser(project, 'pnpm install --offline');
  project.commit();
  project.write({ '.env': `DATABASE_URL=postgres://shop:${PASSWORD}@localhost:${port}/postgres\n` });

  const run = await approveAll(project, await project.run('Fix the total of an order'));
  expect(run.passed.map(({ id }) => id)).toEqual(['start', 'environment', 'environment', 'review']);
  expect(project.read('.git/kairos/config')).toBe(`env-files: .env\nservices: localhost:${port}\n`);
  expect(project.git('show', `${run.branch}:packages/db/index.js`)).toContain('sum(price)');
  expect(project.model.requests.findLast(({ task }) => task === 'implement').toolResults.join()).toContain('pass 2');

  const sent = JSON.stringify(project.model.requests.map(({ body }) => body));
  expect(sent).toContain('DATABASE_URL=[masked]');
  expect(sent).not.toContain(PASSWORD);
  expect(project.git('cat-file', '--batch-all-objects', '--batch')).not.toContain(PASSWORD);
  expect(await asUser(project, `grep -rlF ${PASSWORD} .`)).toBe('./.env');
});
