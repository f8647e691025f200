import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export const KAIROS = join(import.meta.dirname, '../../dist/kairos.cjs');

const scratchRoot = realpathSync(mkdtempSync(join(tmpdir(), 'kairos-test-')));
export const removeScratch = () => rmSync(scratchRoot, { recursive: true, force: true, maxRetries: 3 });
export const scratch = () => mkdtempSync(join(scratchRoot, 'd'));

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content as string);
  }
}

/** A cleared environment with a scratch HOME: nothing of this machine's accounts gets in, only its toolchains. */
export function cleanEnv(home) {
  return {
    PATH: process.env.PATH,
    HOME: home,
    LANG: 'C.UTF-8',
    PYENV_ROOT: process.env.PYENV_ROOT,
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
    npm_config_update_notifier: 'false',
  };
}

/**
 * A real git repo with one commit, and the built command to run in it. The sandbox is off unless asked for. Each phase
 * has its gate, which gives a test a place to stop; `gates: 'few'` is the product's default.
 */
export function createProject(
  files,
  { name = 'project', sandbox = false, gates = 'phases', gaps = false, env = {}, commit = true } = {},
) {
  const home = scratch();
  const root = join(scratch(), name);
  mkdirSync(root);
  writeFiles(home, {
    '.gitconfig': '[user]\nname = Test User\nemail = test@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n',
    '.kairos-cfg/config': `${gaps ? '' : 'gap-time: off\n'}${sandbox ? '' : 'sandbox: off\n'}${gates === 'few' ? '' : `gates: ${gates}\n`}`,
  });
  writeFiles(root, files);

  const project = {
    root,
    home,
    env: { ...cleanEnv(home), ...env },
    repo: { root, gitDirectory: join(root, '.git') },
    write: (more) => writeFiles(root, more),
    read: (path) => readFileSync(join(root, path), 'utf8'),
    git: (...args) => execFileSync('git', args, { cwd: root, env: project.env, encoding: 'utf8' }).trim(),
    commit(message = 'Change') {
      project.git('add', '-A');
      project.git('commit', '-q', '--allow-empty', '-m', message);
      return project.git('rev-parse', 'HEAD');
    },
    /** Starts the command and does not wait: `{ child, output(), finished }`. */
    start(args, { input = '', cwd = root, env: moreEnv = {} } = {}) {
      const child = spawn(process.execPath, [KAIROS, ...args], { cwd, env: { ...project.env, ...moreEnv } });
      let stdout = '';
      let stderr = '';
      child.stdout.setEncoding('utf8').on('data', (chunk) => (stdout += chunk));
      child.stderr.setEncoding('utf8').on('data', (chunk) => (stderr += chunk));
      child.stdin.on('error', () => {}).end(input);
      const finished = new Promise((resolve) =>
        child.on('close', (code) =>
          resolve({ code, stdout, stderr, json: args.includes('--json') && stdout ? JSON.parse(stdout) : undefined }),
        ),
      );
      return { child, output: () => stdout + stderr, finished };
    },
    /** Runs the command to its end: `{ code, stdout, stderr, json }`. */
    kairos: (...args) => project.start(args).finished,
  };
  project.git('init', '-q');
  if (commit) project.commit('Start');
  return project;
}
