import { dirname } from 'node:path';
import { isFile, isWithin } from '../disk.ts';
import type { FileRules } from './files.ts';

// What test suites need on macOS beyond the library's profile. In a profile the last rule that matches decides, but a
// rule for one operation, such as `file-read-data`, comes before any for its family, `file-read*`.

const text = (value: string) => JSON.stringify(value);

/** The user's own temporary folder, which Apple's `mktemp` and the JVM use whatever `TMPDIR` says. */
const USERS_TEMP = '^(/private)?/var/folders/[^/]+/[^/]+/T/';
/** `mktemp` ends a name with a dot and at least eight random characters. */
const MKTEMP_NAME = `[^/]*\\.${'[A-Za-z0-9]'.repeat(8)}+(/|$)`;
const TOOLS_NAME = '(\\.java_pid|\\.attach_pid|hsperfdata_|\\.?(org\\.chromium|com\\.google\\.[Cc]hrome)\\.)';
/** Apps name their own folders there as `com.example.Application`, which looks like one of `mktemp`'s. */
const APPS_NAME = '(com|org|net|io)\\.';
/** Mockito attaches an agent to its own JVM through the first, and Chromium does not start without the second. */
const TOOLS_SOCKET = '(\\.java_pid|\\.?(org\\.chromium|com\\.google\\.[Cc]hrome)\\.[^/]+/SingletonSocket$)';
/** Other runs, the system and other tools keep files there that they trust. */
const OTHERS_IN_TMP = '^/private/tmp/(kairos-|com\\.apple\\.|claude|tmux-|ssh-)';

function temporaryFiles({ hidden }: FileRules): string[] {
  const closed = hidden
    .filter((path) => isWithin('/private/tmp', path))
    .map((path) => ` (require-not (subpath ${text(path)}))`);
  return [
    `(allow file-write* (require-all (regex #"${USERS_TEMP}${MKTEMP_NAME}") (require-not (regex #"${USERS_TEMP}${APPS_NAME}"))))`,
    `(allow file-write* (regex #"${USERS_TEMP}${TOOLS_NAME}"))`,
    `(allow file-write* (require-all (regex #"^/private/tmp/") (require-not (regex #"${OTHERS_IN_TMP}"))${closed.join('')}))`,
  ];
}

function sockets({ writable }: FileRules): string[] {
  const ofTools = `(path-regex #"${USERS_TEMP}${TOOLS_SOCKET}")`;
  return [
    '(allow system-socket (socket-domain AF_UNIX))',
    `(allow network-bind network-inbound (local unix-socket ${ofTools}))`,
    // Never to Chromium's, since the person's own browser listens on one and opens any address that it is sent.
    `(allow network-outbound (remote unix-socket (path-regex #"${USERS_TEMP}\\.java_pid")))`,
    // The library lets a command bind a socket in its own folders. Listening on it is another operation.
    ...writable.map((path) => `(allow network-inbound (local unix-socket (subpath ${text(path)})))`),
  ];
}

const SERVICES = [
  // A JVM sets this as it starts on Apple's processors.
  '(allow sysctl-write (sysctl-name "kern.grade_cputype"))',
  // Without it, `fs.watch` fails with EMFILE.
  '(allow mach-lookup (global-name "com.apple.FSEvents"))',
  // Chromium's processes find each other through these.
  '(allow mach-register mach-lookup (global-name-regex #"\\.MachPortRendezvousServer\\.") (global-name-regex #"\\.crashpad\\.child_port_handshake\\."))',
  // Watchman's server is outside the sandbox. Jest reads the files itself when Watchman does not start.
  '(deny process-exec (regex #"/watchman$"))',
];

/** Go and pip ask this service whether a certificate is valid. It can make requests itself, so only installs get it. */
const CERTIFICATES = '(allow mach-lookup (global-name "com.apple.trustd.agent"))';

const foldersAbove = (path: string): string[] => (path === '/' ? [] : [dirname(path), ...foldersAbove(dirname(path))]);

/** Bun lists every folder above its working one. This shows the names in them, and no file's content. */
function parentFolders({ writable }: FileRules): string {
  const parents = [...new Set(writable.flatMap(foldersAbove))];
  return `(allow file-read-data ${parents.map((path) => `(literal ${text(path)})`).join(' ')})`;
}

/** Tools look whether a settings file such as `~/.yarnrc.yml` exists, and stop if they then can't open it. */
function absentFiles({ hidden }: FileRules): string[] {
  return hidden.filter(isFile).map((path) => `(deny file-test-existence (literal ${text(path)}) (with errno ENOENT))`);
}

/** Adds our rules to the profile in the library's command, where it is quoted for the shell. */
export function withSeatbeltRules(command: string, rules: FileRules): string {
  const before = (heading: string, added: string[]): [string, () => string] => [
    `\n; ${heading}\n`,
    () => `\n${added.join('\n').replaceAll("'", `'"'"'`)}\n; ${heading}\n`,
  ];
  // The library's rules about files come after the first group, so what it denies stays denied.
  // As on Linux, a hidden file is reported as missing. Many tools expect that error and stop at any other.
  return command
    .replaceAll('\n(deny file-read*\n', '\n(deny file-read* (with errno ENOENT)\n')
    .replace(
      ...before('File read', [
        ...temporaryFiles(rules),
        ...sockets(rules),
        ...SERVICES,
        ...(rules.installs ? [CERTIFICATES] : []),
      ]),
    )
    .replace(...before('File write', [parentFolders(rules), ...absentFiles(rules)]));
}
