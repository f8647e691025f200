import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import picomatch from 'picomatch';
import { listDirectory } from '../../lib/files.ts';
import { isFile, textOf } from '../disk.ts';
import { under } from '../sandbox/home.ts';
import { makeCommand } from './detect-builds.ts';
import { nodeManagerOf, readPackageJson } from './detect-node.ts';

// Tests often import what a build or a generator writes, which the user has and no commit holds.

const MISSING_IMPORT =
  /(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)|Could not (?:resolve|locate module)|No module named|cannot import name|cannot load such file --|no required module provides package|no such file[^'\n]*)\s*['"]?([\w@#~./-]+)|package (\S+) is not in /g;
const BUILD_FOLDER = /^(dist|build|lib|out|es|esm|cjs)$/;
const NEVER_GENERATED = /^(node_modules|vendor|\.?venv|env|coverage|tmp|logs?|\.env.*)$/;
const GENERATORS = [/^(generate|codegen|gen)$/, /(^|[:-])(generate|codegen|gen|protos?)($|[:-])/];

/** The last part of each pattern in the ignore files near the top of a checkout. */
function ignoredNames(checkout: string): string[] {
  const lines = under(checkout, '.gitignore */.gitignore */*/.gitignore').flatMap((file) => textOf(file).split('\n'));
  return lines
    .map((line) => basename(line.trim().replace(/\/\*+(\.\w+)?$/, '')))
    .filter((name) => /^[^#!]/.test(name) && /\w/.test(name.replace(/\.\w+$/, '')) && !NEVER_GENERATED.test(name));
}

function scriptCommand(checkout: string, names: RegExp[]): string | undefined {
  const scripts = Object.keys(readPackageJson(join(checkout, 'package.json'))?.scripts ?? {});
  const script = names.flatMap((name) =>
    scripts.filter((found) => name.test(found) && !/watch|dev|check/.test(found)),
  )[0];
  return script && `${nodeManagerOf(checkout).replace('-berry', '')} run ${script}`;
}

function generator(checkout: string): string | undefined {
  return (
    scriptCommand(checkout, GENERATORS) ??
    makeCommand(checkout, ['generate', 'codegen', 'gen', 'proto', 'protos']) ??
    (isFile(join(checkout, 'go.mod')) ? 'go generate ./...' : scriptCommand(checkout, [/^(postinstall|prepare)$/]))
  );
}

/** The command that writes the ignored files for want of which a command failed, if its output shows that. */
export function commandForMissingFiles(output: string, checkout: string, usersCheckout: string): string | undefined {
  if (output.includes('Missing staticfiles manifest entry') && isFile(join(checkout, 'manage.py')))
    return 'python3 manage.py collectstatic --noinput';
  if (/prisma\/client.*did not initialize|Cannot find module '\.prisma/.test(output))
    return scriptCommand(checkout, GENERATORS) ?? 'prisma generate';
  const build = scriptCommand(checkout, [/^build$/]);
  if (output.includes('Failed to resolve entry for package')) return build;
  if (/Vite manifest not found|Mix manifest not found|pattern \S*(dist|build)\S*: no matching files/.test(output))
    return build;

  const isIgnored = picomatch(ignoredNames(checkout), { dot: true, nonegate: true });
  // Go's generated files lie in the package that uses them, so no import names them.
  const goFolder = /([\w./-]+\.go):\d+:\d+: undefined: /.exec(output)?.[1]?.replace(/[^/]+$/, '');
  const goFiles = goFolder === undefined ? [] : listDirectory(join(usersCheckout, goFolder));
  if (goFiles.some((name) => name.endsWith('.go') && isIgnored(name) && !isFile(join(checkout, goFolder ?? '', name))))
    return generator(checkout);

  const missing = [...output.matchAll(MISSING_IMPORT)].map(([, path, goPackage]) => path ?? goPackage ?? '');
  if (missing.length === 0) return undefined;
  const isOnlyUsers = (path: string): boolean =>
    path !== dirname(path) &&
    ((BUILD_FOLDER.test(basename(path)) &&
      existsSync(join(usersCheckout, path)) &&
      !existsSync(join(checkout, path))) ||
      isOnlyUsers(dirname(path)));
  if (build && missing.some((path) => isOnlyUsers(path.replace(/^(\.\.?\/)+/, '')))) return build;

  // An import may leave out the extension, or name another one than the file has.
  const spellings = (part: string) => [
    part,
    ...['.ts', '.js', '.py', '.rb'].map((ending) => part.replace(/(\.[cm]?js)?$/, ending)),
  ];
  const parts = missing
    .flatMap((path) => path.split(path.includes('/') ? '/' : '.'))
    .filter((part) => /\w/.test(part) && !BUILD_FOLDER.test(part));
  return parts.flatMap(spellings).some((name) => isIgnored(name)) ? (generator(checkout) ?? build) : undefined;
}
