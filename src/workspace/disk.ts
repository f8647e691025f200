import { execFile } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { promisify } from 'node:util';
import { KairosError } from '../lib/errors.ts';

export const isWithin = (folder: string, path: string): boolean => path === folder || path.startsWith(folder + sep);

/** Whether anything has this name, a broken link included. */
export const isPresent = (path: string): boolean =>
  existsSync(join(dirname(path), sep)) && lstatSync(path, { throwIfNoEntry: false }) !== undefined;

export const isFile = (path: string): boolean => isPresent(path) && lstatSync(path).isFile();

export const isFolder = (path: string): boolean => isPresent(path) && lstatSync(path).isDirectory();

/** The text of a regular file, or nothing. In a worktree the name may be a pipe, or a link to anywhere. */
export const textOf = (path: string): string => (isFile(path) ? new TextDecoder().decode(readFileSync(path)) : '');

export const modifiedAt = (path: string): number | undefined => (existsSync(path) ? statSync(path).mtimeMs : undefined);

// The system's own call is several times faster, but on macOS it also changes a name's case.
const resolveLinks = process.platform === 'linux' ? realpathSync.native : realpathSync;

/** The path with the links of its existing part resolved. */
export function realPath(path: string): string {
  return existsSync(path)
    ? resolveLinks(resolve(path))
    : join(realPath(dirname(path)), path.slice(dirname(path).length));
}

/** Whether a path's folder is really inside a root. An agent can turn any folder into a link that leads out. */
export const staysWithin = (root: string, path: string): boolean =>
  isWithin(realPath(root), realPath(dirname(join(root, path))));

/** Writes a file into a worktree without following any link that an agent left there. */
export function placeFile(root: string, path: string, content: string | Buffer, mode = 0o644): void {
  if (!staysWithin(root, path)) return;
  const target = join(root, path);
  mkdirSync(dirname(target), { recursive: true });
  rmSync(target, { recursive: true, force: true });
  writeFileSync(target, content, { flag: 'wx', mode });
}

/** Runs one of the system's file tools, which are several times faster than Node's on large trees. */
export async function fileTool(program: string, args: string[], okExitCodes = [0]): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { maxBuffer: Number.POSITIVE_INFINITY })).stdout;
  } catch (error) {
    const { code, stdout, stderr, message } = error as {
      code: number;
      stdout: string;
      stderr: string;
      message: string;
    };
    if (okExitCodes.includes(code)) return stdout;
    throw new KairosError(`${program} failed: ${(stderr || message).slice(0, 500).trim()}`);
  }
}

export async function removePaths(paths: string[]): Promise<void> {
  const present = paths.filter(isPresent);
  for (let start = 0; start < present.length; start += 500) {
    const batch = present.slice(start, start + 500);
    await fileTool('rm', ['-rf', ...batch]).catch(async () => {
      // Tests and Go's module cache leave read-only folders.
      await fileTool('find', [...batch, '-type', 'd', '-exec', 'chmod', 'u+rwx', '{}', ';'], [0, 1]);
      await fileTool('rm', ['-rf', ...batch]);
    });
  }
}

/** Copies with links and times kept, sharing blocks where the file system can. The target must not exist. */
export async function copyPath(source: string, target: string): Promise<void> {
  mkdirSync(dirname(target), { recursive: true });
  const mac = process.platform === 'darwin';
  const copy = (...flags: string[]) => fileTool(mac ? '/bin/cp' : 'cp', ['-RPp', ...flags, source, target]);
  // On macOS, cloning works only within one APFS volume.
  await copy(mac ? '-c' : '--reflink=auto').catch(() => removePaths([target]).then(() => copy()));
}
