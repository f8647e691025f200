import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode } from '../../../lib/errors.ts';
import { oneLine } from '../../../lib/format.ts';
import { git } from '../../../workspace/git.ts';
import type { Repo } from '../../../lib/repo.ts';

const MOST_OUTPUT = 40_000;
const TIME_LIMIT_MS = 180_000;

/**
 * By the file that shows which manager a project uses. They run with the person's own registry settings, so each
 * only reads, and is told to run none of the project's code.
 */
const SCANNERS: Record<string, { audit?: string; outdated?: string }> = {
  'package-lock.json': { audit: 'npm audit --ignore-scripts', outdated: 'npm outdated --ignore-scripts' },
  'pnpm-lock.yaml': { audit: 'pnpm audit', outdated: 'pnpm outdated' },
  'yarn.lock': { audit: 'yarn audit', outdated: 'yarn outdated' },
  'requirements.txt': { audit: 'pip-audit --requirement requirements.txt --no-deps --disable-pip' },
  'uv.lock': { outdated: 'uv tree --outdated --frozen --depth 1' },
  'poetry.lock': { outdated: 'poetry --no-plugins show --outdated' },
  'go.mod': { audit: 'govulncheck ./...', outdated: 'go list -mod=readonly -m -u all' },
  'Cargo.lock': { audit: 'cargo-audit audit' },
  'pom.xml': {},
  'build.gradle': {},
  'build.gradle.kts': {},
};

const NO_PROJECT_CODE = {
  YARN_IGNORE_PATH: '1',
  npm_config_ignore_pnpmfile: 'true',
  COREPACK_ENABLE_PROJECT_SPEC: '0',
  NO_COLOR: '1',
};

/** A scanner exits with 1 when it finds something, so only its own words tell that it could not look. */
const COULD_NOT_LOOK = /^(npm (error|ERR!)|\s*ERR_PNPM|Usage Error|error(:| An unexpected))/m;

function scan(repo: Repo, command: string, signal: AbortSignal): Promise<{ output: string; problem?: string }> {
  const [program = '', ...args] = command.split(' ');
  const options = {
    cwd: repo.root,
    signal,
    timeout: TIME_LIMIT_MS,
    maxBuffer: 2 ** 26,
    env: { ...process.env, ...NO_PROJECT_CODE },
  };
  return new Promise((resolve) => {
    execFile(program, args, options, (error, stdout, stderr) => {
      const failed = error && (error.killed || COULD_NOT_LOOK.test(stdout + stderr) || stdout.trim() === '');
      const problem = hasCode(error, 'ENOENT')
        ? `${program} is not installed`
        : failed
          ? oneLine(stderr || error.message, 200)
          : undefined;
      resolve({ output: (stdout || stderr).slice(0, MOST_OUTPUT), problem });
    });
  });
}

/** What the project's package managers report, and what nothing could be learnt about. */
export async function scanDependencies(repo: Repo, signal: AbortSignal) {
  const reports: { command: string; output: string }[] = [];
  const missing: string[] = [];
  const used = Object.entries(SCANNERS).filter(([file]) => existsSync(join(repo.root, file)));
  if (used.length === 0)
    missing.push('No lockfile or manifest of a known package manager was found, so nothing was scanned.');
  for (const [file, commands] of used) {
    for (const what of ['audit', 'outdated'] as const) {
      const command = commands[what];
      const { output = '', problem } = command
        ? await scan(repo, command, signal)
        : { problem: 'its package manager has no such command' };
      if (command && !problem) reports.push({ command, output });
      else missing.push(`No ${what} report for ${file}: ${problem}.`);
    }
  }
  return { reports, missing };
}

export async function hotspots(repo: Repo, commit: string): Promise<string> {
  const counts = new Map<string, number>();
  const log = await git(repo.root, ['log', '--max-count=500', '--no-renames', '--name-only', '--format=', commit]);
  for (const path of log.split('\n').filter(Boolean)) counts.set(path, (counts.get(path) ?? 0) + 1);
  return [...counts]
    .sort((a, b) => b[1] - a[1])
    .slice(0, 20)
    .map(([path, count]) => `${count} ${path}`)
    .join('\n');
}
