import { existsSync, lstatSync, readlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { readText } from '../../lib/files.ts';
import { stateDirectory, worktreesDirectory } from '../../lib/paths.ts';
import { usersCheckouts } from '../checkout/users-checkouts.ts';
import { isFolder, isWithin, realPath } from '../disk.ts';
import type { Repo } from '../../lib/repo.ts';
import { credentialsIn, knownCredentials, settingsWithoutLogins } from './credentials.ts';
import { entriesOf, existing, personalFolders, realPathsOf, sharedFolders } from './home.ts';
import { toolchainPaths, withInstallations } from './toolchains.ts';

export interface FileAccess {
  writable: string[];
  /** Exceptions inside the writable folders. */
  readOnly: string[];
  /** Exceptions to what is hidden. */
  readable: string[];
  /** Folders of programs. The programs stay readable, with their toolchains. */
  programs: string[];
  /** More programs, by their paths. */
  otherPrograms?: string[];
  /** Settings files that the command sees in the home folder in place of the user's, each with its text. */
  homeFiles?: Record<string, string>;
  /** Whether the command is a package manager's download. */
  installs?: boolean;
}

/** What a command sees of the file system. All paths are real ones, and the rule nearest to a path decides. */
export interface FileRules {
  writable: string[];
  readOnly: string[];
  hidden: string[];
  opened: string[];
  /** Symbolic links in hidden folders that lead to what is opened, each with its target. */
  links: Record<string, string>;
  /** Files that the command sees with this text in place of their own. */
  replacements: Record<string, string>;
  installs?: boolean;
}

const anyHolds = (folders: string[], path: string) => folders.some((folder) => isWithin(folder, path));
const holdsAny = (folder: string, paths: string[]) => paths.some((path) => isWithin(folder, path));

export function isHidden(
  { hidden, opened, writable }: Pick<FileRules, 'hidden' | 'opened' | 'writable'>,
  path: string,
): boolean {
  const nearest = (folders: string[]) =>
    folders.reduce((longest, folder) => (isWithin(folder, path) ? Math.max(longest, folder.length) : longest), 0);
  return nearest(hidden) > Math.max(nearest(opened), nearest(writable));
}

/** The folders where sockets live, and every other socket that is open now. */
function machineSockets(): string[] {
  if (process.platform !== 'linux') return [];
  const open = readText('/proc/net/unix')?.match(/(?<= )\/.*$/gm) ?? [];
  const known = [
    process.env.SSH_AUTH_SOCK,
    process.env.DOCKER_HOST?.replace('unix://', ''),
    process.env.XDG_RUNTIME_DIR,
  ];
  return ['/tmp', '/run', '/var/run', '/mnt/wsl', '/mnt/wslg', ...open, ...known.map((path) => path ?? '')].filter(
    (path) => isAbsolute(path) && !isWithin('/dev', path),
  );
}

/** Checkouts hold ignored files such as `.env`, and the git directory holds the journals and the remotes' tokens. */
function privateFolders(repo: Repo | undefined): string[] {
  const ofRepo = repo ? [repo.gitDirectory, ...usersCheckouts(repo)] : [];
  return existing([...personalFolders(), stateDirectory(), worktreesDirectory(), ...ofRepo]).filter(
    (path) => path !== '/',
  );
}

/** A repo's objects, and those that it borrows from another. */
function objectFolders(objects: string, depth = 0): string[] {
  const borrowed = depth < 5 ? (readText(join(objects, 'info/alternates'))?.match(/^[^#\n].*$/gm) ?? []) : [];
  return [objects, ...borrowed.flatMap((path) => objectFolders(resolve(objects, path), depth + 1))];
}

/** Each symbolic link that is followed on the way to a path that exists, with its target. */
function linksTo(path: string): [string, string][] {
  if (realPath(path) === path) return [];
  const entry = join(realPath(dirname(path)), path.slice(dirname(path).length));
  if (!lstatSync(entry).isSymbolicLink()) return linksTo(dirname(path));
  const target = readlinkSync(entry);
  const next = resolve(dirname(entry), target);
  return [...linksTo(dirname(path)), [entry, target], ...(existsSync(next) ? linksTo(next) : [])];
}

/** The sandbox can't open a folder that has a hidden or writable one inside, so its other entries are opened singly. */
function entriesAround(path: string, obstacles: string[]): string[] {
  if (!obstacles.some((other) => other !== path && isWithin(path, other))) return [path];
  return entriesOf(path)
    .filter((entry) => !obstacles.includes(entry) && realPath(entry) === entry)
    .flatMap((entry) => entriesAround(entry, obstacles));
}

export function fileRules(repo: Repo | undefined, access: FileAccess): FileRules {
  const writable = existing(access.writable);
  const readable = [...access.readable, ...(repo ? objectFolders(join(repo.gitDirectory, 'objects')) : [])];
  const asked = existing(readable);
  // Listing the home folder in `readable` also opens the cache and download folders in it.
  const given = personalFolders().filter((path) => anyHolds(asked, path));
  const folders = privateFolders(repo).filter((path) => !given.includes(path));
  const sockets = existing(machineSockets()).filter((path) => !anyHolds([...asked, ...writable], path));
  const closed = [...folders, ...sockets];

  // PATH entries inside a writable folder open nothing, since an agent could make them links to anywhere.
  const path = [...new Set(access.programs)].filter(
    (folder) => isAbsolute(folder) && !anyHolds([...access.writable, ...writable], folder),
  );
  const tooWide = [...closed, ...sharedFolders(), ...writable];
  const candidates = [
    ...toolchainPaths(path, (folder) => anyHolds(closed, folder)),
    ...withInstallations(access.otherPrograms ?? []),
  ];
  const tools = [...realPathsOf(candidates)].filter(([, real]) => !holdsAny(real, tooWide));
  const toolchains = [...new Set(tools.map(([, real]) => real))].filter((tool) => anyHolds(closed, tool));
  const toolFolders = toolchains.filter(isFolder);

  const credentials = existing([...knownCredentials(), ...toolFolders.flatMap(credentialsIn)]).filter(
    (file) => !anyHolds(['/dev', ...writable], file) && !holdsAny(file, [...writable, ...closed]),
  );
  const hidden = [...new Set([...closed, ...credentials])].filter((place) => !asked.includes(place));
  const isInFolder = (tool: string) => toolFolders.some((folder) => folder !== tool && isWithin(folder, tool));
  const opened = [
    ...asked
      .flatMap((place) => entriesAround(place, [...folders, ...writable]))
      .filter((place) => !hidden.includes(place)),
    ...toolchains.filter((tool) => !isInFolder(tool) && !credentials.includes(tool)),
  ];

  const settings = settingsWithoutLogins(toolFolders);
  for (const [name, text] of Object.entries(access.homeFiles ?? {})) {
    const file = join(homedir(), name);
    settings[file] = settings[file] ? `${settings[file]}\n${text}` : text;
  }
  const replacements = Object.entries(settings)
    .map(([file, text]) => [realPath(file), text] as const)
    .filter(([file]) => !asked.includes(file) && (existsSync(file) || isHidden({ hidden, opened, writable }, file)));
  const links = [
    ...realPathsOf([homedir(), ...path, ...access.writable, ...readable, ...Object.keys(settings)]),
    ...tools,
  ]
    .flatMap(([place, real]) => (place === real ? [] : linksTo(resolve(place))))
    .filter(([link]) => isHidden({ hidden, opened, writable }, link));
  return {
    writable,
    readOnly: access.readOnly,
    installs: access.installs,
    hidden,
    opened,
    links: Object.fromEntries(links),
    replacements: Object.fromEntries(replacements),
  };
}
