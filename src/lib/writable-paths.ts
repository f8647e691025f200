import picomatch from 'picomatch/posix.js';
import { isTestPath } from './test-paths.ts';

/** What a writer may change. */
export interface WritablePaths {
  /** Paths and globs. One that ends in a slash is a folder. */
  allow: string[];
  /** Whether every test file may be written too. The proof guards what existing tests expect. */
  tests?: boolean;
  deny?: string[];
}

/** Web frameworks name folders `(group)`, which a glob would read as a pattern. */
const withPlainFolders = (glob: string) =>
  glob.includes('*') ? glob.replace(/(^|\/)\(([^()|/]*)\)/g, '$1\\($2\\)') : glob;

export const asGlobs = (paths: string[]): string[] =>
  paths.filter(Boolean).map((path) => withPlainFolders(path.endsWith('/') ? `${path}**` : path));

/** Web frameworks also name files and folders `[id]`, `[[...slug]]` and `(.)photo`. Those are names, not patterns. */
const withPlainNames = (glob: string) =>
  glob.replace(/(?<=^|\/)[[(][^/*?|]*(?=\/|$)/g, (name) =>
    /\[[!^]?(\w-\w)+\]/.test(name) ? name : name.replace(/[[\]()]/g, '\\$&'),
  );

/** Any other name, such as `post-[...slug]` or `a (copy)`, may be either, so a path also matches as it is written. */
export const asWritten = (glob: string): string => glob.replace(/(?<!\\)[[\](){}+|]/g, '\\$&');

export function matcher(paths: string[], { nocase = false } = {}): (path: string) => boolean {
  const globs = asGlobs(paths).flatMap((glob) => [withPlainNames(glob), asWritten(glob)]);
  const matches = picomatch([...new Set(globs)], { dot: true, nonegate: true, nocase });
  return (path) => matches(path);
}

export function mayWrite({ allow, tests, deny = [] }: WritablePaths): (path: string) => boolean {
  // On macOS, `claude.md` and `CLAUDE.md` are one file.
  const [allowed, denied] = [matcher(allow), matcher(deny, { nocase: true })];
  return (path) => !denied(path) && (allowed(path) || (tests === true && isTestPath(path)));
}

export function describePaths({ allow, tests, deny = [] }: WritablePaths): string {
  const allowed = [...allow.filter((path) => !deny.includes(path)), ...(tests ? ['test files'] : [])].join(', ');
  const exceptions = deny.filter(
    (path) => /[*/]$|\*/.test(path) || mayWrite({ allow: allow.filter((each) => each !== path), tests })(path),
  );
  return exceptions.length > 0 ? `${allowed}; except ${exceptions.join(', ')}` : allowed;
}

/** The paths that changes touch. A rename has two. */
export const pathsOf = (changes: { path: string; from?: string }[]): string[] =>
  changes.flatMap(({ path, from }) => (from ? [from, path] : path));
