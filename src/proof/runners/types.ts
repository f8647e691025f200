export interface TestResult {
  /** Relative to the project where the runner tells; empty where it doesn't. */
  file: string;
  /** What a runner that names no file groups its tests by: a package or a class. */
  group?: string;
  /** The enclosing suites, then the test's own title. */
  titles: string[];
  status: 'passed' | 'failed' | 'skipped';
  /** The start of what a failure said. */
  message?: string;
  /** Stands for a whole file or package that did not load or compile. */
  unloadable?: boolean;
}

export interface RunSetup {
  command: string;
  /** The checkout that the command runs in. */
  root: string;
  /** This run's own folder, for hooks and reports. Its `bin` comes first on PATH. */
  folder: string;
  /** Whether the runner's own cache of results must be ignored. */
  fresh: boolean;
  /** Hides the values of the user's private variables. */
  mask: (text: string) => string;
}

/** Gets results per test out of one run, by way of the environment alone. */
export interface Listener {
  env?: Record<string, string>;
  /** Files to write into the run's folder first. */
  files?: Record<string, string>;
  onLine?(line: string): void;
  results(): TestResult[] | Promise<TestResult[]>;
  /** What to show in place of the command's output, where asking for results made that unreadable. */
  output?(): string | undefined;
}

export type Runner = (setup: RunSetup) => Listener;

export const MESSAGE_LENGTH = 600;

export function testId({ file, group, titles }: TestResult): string {
  return [group ?? file, titles.join(' > ')].filter(Boolean).join('::');
}
