import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { needConda } from '../support/programs.ts';
import { until } from '../support/run.ts';

const NOBODY = 65534;
const PASSWORD = 'dummy-password-1';

export const needForgePrograms = () => needConda('gitea', 'gitea=1.25.5', 'gh', 'glab');

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A real Gitea on loopback with these users. It does not run as root, so root hands it to `nobody`. */
export async function startGitea(...users) {
  const [folder, port] = [mkdtempSync(join(tmpdir(), 'kairos-gitea-')), await freePort()];
  const origin = `http://127.0.0.1:${port}`;
  const isRoot = process.getuid() === 0;
  const account = isRoot ? 'nobody' : userInfo().username;
  const [program, config] = [join(folder, 'gitea'), join(folder, 'app.ini')];
  copyFileSync(join(needForgePrograms(), 'gitea'), program);
  writeFileSync(
    config,
    `RUN_USER = ${account}\nWORK_PATH = ${folder}
[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = ${port}\nROOT_URL = ${origin}/\nDISABLE_SSH = true\nOFFLINE_MODE = true
[database]\nDB_TYPE = sqlite3\nPATH = ${folder}/db
[security]\nINSTALL_LOCK = true\nPASSWORD_HASH_ALGO = pbkdf2_v1
[api]\nMAX_RESPONSE_ITEMS = 2
[cron.update_checker]\nENABLED = false\n`,
  );
  if (isRoot) for (const path of [folder, config]) chownSync(path, NOBODY, NOBODY);
  const options = {
    cwd: folder,
    env: { HOME: folder, USER: account, PATH: '/usr/local/bin:/usr/bin:/bin' },
    ...(isRoot && { uid: NOBODY, gid: NOBODY }),
  };
  const run = (...args) => execFileSync(program, ['-c', config, ...args], { ...options, encoding: 'utf8' });
  run('migrate');
  const create = (name) =>
    run(
      'admin',
      'user',
      'create',
      '--username',
      name,
      '--email',
      `${name}@example.com`,
      '--password',
      PASSWORD,
      '--must-change-password=false',
      '--access-token',
    );
  const tokens = Object.fromEntries(users.map((name) => [name, /\b[0-9a-f]{40}\b/.exec(create(name))[0]]));
  const server = spawn(program, ['-c', config, 'web'], { ...options, stdio: 'ignore' });
  await until(() => fetch(`${origin}/api/healthz`).catch(() => false), 'Gitea');

  return {
    origin,
    tokens,
    remote: (user, path) => `http://${user}:${PASSWORD}@127.0.0.1:${port}/${path}.git`,
    async call(user, method, path, body?) {
      const isForm = body instanceof FormData;
      const headers = {
        authorization: `token ${tokens[user]}`,
        ...(!isForm && { 'content-type': 'application/json' }),
      };
      const response = await fetch(`${origin}/api/v1/${path}`, {
        method,
        headers,
        body: isForm ? body : JSON.stringify(body),
      });
      const text = await response.text();
      if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
      return text && JSON.parse(text);
    },
    async close() {
      server.kill('SIGKILL');
      await once(server, 'exit');
      rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
