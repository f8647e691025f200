import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { CommandOptions, CommandResult, Worktree } from '../../workspace/types.ts';
import { bun } from './bun.ts';
import { cargo } from './cargo.ts';
import { ctest } from './ctest.ts';
import { go } from './go.ts';
import { gradle } from './gradle.ts';
import { coverageOf, leftReports } from './left-reports.ts';
import { locate } from './locate.ts';
import { node } from './node.ts';
import { phpunit } from './phpunit.ts';
import { pytest, unittest } from './python.ts';
import { ruby } from './ruby.ts';
import { tap } from './tap.ts';
import type { Listener, Runner, RunSetup, TestResult } from './types.ts';

/** Every runner's listener is installed for every command, since one command may start several runners. */
const RUNNERS: Runner[] = [node, bun, pytest, unittest, go, cargo, gradle, ruby, phpunit, ctest];

export interface Observed extends CommandResult {
  /** Absent where no runner that we know reported. */
  tests?: TestResult[];
  coverage?: number;
}

export interface ObserveOptions extends Pick<CommandOptions, 'signal' | 'timeoutMs' | 'onLine'> {
  fresh: boolean;
  /** The folder that the command works in. Some runners name files from there. */
  project?: string;
}

function writeHooks(folder: string, listeners: Listener[]): void {
  const files = [['bin/.kairos-shims', ''] as const, ...listeners.flatMap(({ files = {} }) => Object.entries(files))];
  for (const [path, text] of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { mode: 0o755 });
  }
}

async function junitResults(setup: RunSetup, reports: string[]): Promise<TestResult[]> {
  const junit = reports.filter((report) => report.includes('<testcase'));
  if (junit.length === 0) return [];
  const { readJunit } = await import('./junit.ts');
  return junit.flatMap((xml) => readJunit(setup, xml));
}

/** Runs a test command and gathers results per test, without touching the project's configuration. */
export async function observe(
  worktree: Worktree,
  command: string,
  { fresh, project = '.', ...options }: ObserveOptions,
): Promise<Observed> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'kairos-results-')));
  try {
    const setup = {
      command,
      root: realpathSync(worktree.path),
      folder,
      fresh,
      mask: (text: string) => worktree.mask(text),
    };
    const listeners = RUNNERS.map((runner) => runner(setup));
    // Runners that report in other ways may print TAP too, so it counts only where none of them did.
    const printed = tap(setup);
    const readers = [...listeners, printed];
    writeHooks(folder, listeners);
    const started = statSync(folder).mtimeMs;
    const result = await worktree.run(command, {
      ...options,
      env: Object.fromEntries(listeners.flatMap(({ env = {} }) => Object.entries(env))),
      pathPrefix: [join(folder, 'bin')],
      writable: [folder],
      onLine(line) {
        options.onLine?.(line);
        for (const listener of readers) listener.onLine?.(line);
      },
    });
    const reports = await leftReports(setup.root, started);
    const heard = (await Promise.all(listeners.map(async (listener) => listener.results()))).flat();
    const written = heard.length > 0 ? heard : await junitResults(setup, reports);
    const found = written.length > 0 ? written : await printed.results();
    const fromRoot = (file: string) =>
      file && existsSync(join(setup.root, project, file)) ? join(project, file) : file;
    const tests = found.map((test) => ({ ...test, file: fromRoot(test.file), titles: test.titles.map(setup.mask) }));
    const output = listeners.map((listener) => listener.output?.()).find((text) => text !== undefined);
    return {
      ...result,
      output: output === undefined ? result.output : setup.mask(output),
      tests: tests.length > 0 ? await locate(setup.root, tests) : undefined,
      coverage: coverageOf(reports),
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
