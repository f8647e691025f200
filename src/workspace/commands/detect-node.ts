import { existsSync } from 'node:fs';
import { join, normalize } from 'node:path';
import picomatch from 'picomatch';
import { listDirectory } from '../../lib/files.ts';
import { yaml } from '../../lib/yaml.cjs';
import { isFile, isFolder, textOf } from '../disk.ts';
import type { ProjectCommands } from '../types.ts';
import { type Declared, hasPlaceholder, linesAtRoot } from './declared.ts';
import { quote } from './quote.ts';

export type NodeManager = 'npm' | 'pnpm' | 'yarn' | 'yarn-berry' | 'bun';

export interface PackageJson {
  [field: string]: unknown;
  name?: string;
  scripts?: Record<string, unknown>;
}

const SCRIPT_NAMES = {
  test: ['test', 'test:unit'],
  lint: ['lint'],
  typecheck: ['typecheck', 'type-check', 'check-types', 'check:types', 'test:types', 'types:check', 'tsc', 'types'],
};

const DEEPEST_MEMBER = 4;

/** The checks of a project in such a folder run only when a change touches it. */
export const ILLUSTRATION = /(^|\/)(docs?|examples?|samples?|templates?|playgrounds?)(\/|$)/;

/** Undefined for a file that is there but is not JSON. */
export function readPackageJson(path: string): PackageJson | undefined {
  try {
    return JSON.parse(textOf(path) || '{}') ?? {};
  } catch {
    return undefined;
  }
}

export function nodeManagerOf(root: string): NodeManager {
  const has = (file: string) => isFile(join(root, file));
  const declared = /^(npm|pnpm|yarn|bun)@(\d+)/.exec(
    String(readPackageJson(join(root, 'package.json'))?.packageManager),
  );
  if (declared) return declared[1] === 'yarn' && declared[2] !== '1' ? 'yarn-berry' : (declared[1] as NodeManager);
  if (has('pnpm-lock.yaml') || has('pnpm-workspace.yaml')) return 'pnpm';
  if (has('yarn.lock')) return textOf(join(root, 'yarn.lock')).includes('\n__metadata:') ? 'yarn-berry' : 'yarn';
  return has('bun.lock') || has('bun.lockb') ? 'bun' : 'npm';
}

function foldersUnder(root: string, folder: string, depth: number): string[] {
  if (!isFolder(join(root, folder))) return [];
  const names = depth > 0 ? listDirectory(join(root, folder)).filter((name) => !/^(\.|node_modules$)/.test(name)) : [];
  return [folder, ...names.flatMap((name) => foldersUnder(root, join(folder, name), depth - 1))];
}

export interface Member {
  folder: string;
  manifest?: PackageJson;
}

/** The packages that a workspace's patterns name, without its examples. */
export function membersOf(root: string, manifest: PackageJson): Member[] {
  const declared = manifest.workspaces as { packages?: unknown } | undefined;
  const listed = textOf(join(root, 'pnpm-workspace.yaml'));
  const pnpm = listed && yaml().parseDocument(listed).toJS()?.packages;
  const patterns = ([pnpm, declared, declared?.packages].find(Array.isArray) ?? []).map(String);
  const cleaned = (list: string[]) => list.map((pattern) => normalize(pattern.replace(/^!/, '')).replace(/\/$/, ''));
  const ignore = cleaned(patterns.filter((pattern) => pattern.startsWith('!')));
  const folders = cleaned(patterns.filter((pattern) => !pattern.startsWith('!'))).flatMap((pattern) => {
    const { base, glob } = picomatch.scan(pattern);
    const depth = glob.includes('**') ? DEEPEST_MEMBER : glob.split('/').filter(Boolean).length;
    const matches = picomatch(pattern, { ignore });
    return foldersUnder(root, base, depth).filter((folder) => matches(folder));
  });
  return [...new Set(folders)]
    .filter((folder) => !ILLUSTRATION.test(folder) && isFile(join(root, folder, 'package.json')))
    .map((folder) => ({ folder, manifest: readPackageJson(join(root, folder, 'package.json')) }));
}

function scriptOf(manifest: PackageJson | undefined, names: string[]): string | undefined {
  return names.find((name) => {
    const script = manifest?.scripts?.[name];
    // Many scripts of this name write declarations.
    if (name === 'types' && !String(script).includes('--noEmit')) return false;
    return (
      typeof script === 'string' &&
      script.trim() !== '' &&
      !/^\s*echo .*(no tests? specified|tests from root)/i.test(script)
    );
  });
}

export function inEach(manager: NodeManager, script: string, members: Member[]): string {
  const folders = members.map(({ folder }) => folder);
  if (manager === 'npm') return `npm run ${script} ${folders.map((folder) => `-w ${quote(folder)}`).join(' ')}`;
  if (manager === 'pnpm')
    return `pnpm ${folders.map((folder) => `--filter ${quote(`./${folder}`)}`).join(' ')} --no-bail run ${script}`;
  if (manager === 'bun') return `bun run --filter '*' ${script}`;
  return members.map(({ manifest }) => `yarn workspace ${quote(String(manifest?.name))} run ${script}`).join(' && ');
}

/** Scripts that watch, serve, need a browser or a deployment, or check something other than behaviour. */
const NOT_THE_SUITE =
  /watch|dev|debug|ui|serve|e2e|browser|cypress|playwright|update|bench|perf|lint|format|type|size|build|docs|setup/;
const RUNNER =
  /^(?:(?:npx|pnpm(?: exec)?|yarn|bunx) )?((?:vitest|jest|mocha|ava|tap|jasmine|node --test|bun test)(?: .*)?)$/;

/** For a package with no script of the usual name: the one that the project says it runs, or else the only kind there is. */
function otherTest(manifest: PackageJson, program: string, declared: string[]): string | undefined {
  const lines = declared.filter((line) => !hasPlaceholder(line));
  const scripts = Object.keys(manifest.scripts ?? {}).filter(
    (name) =>
      /(^|[:_-])(tests?|specs?|unit|jest|vitest|mocha)($|[:_-])/.test(name) &&
      !NOT_THE_SUITE.test(name) &&
      scriptOf(manifest, [name]),
  );
  const named = lines.flatMap((line) => /^(?:npm|pnpm|yarn|bun)(?: run(?:-script)?)? (\S+)/.exec(line)?.[1] ?? []);
  const said = scripts.filter((name) => named.includes(name));
  const direct = lines.map((line) => RUNNER.exec(line)?.[1]).find((line) => line && !line.includes('watch'));
  if (said.length === 0 && direct) return direct;
  const plain = scripts.filter((name) => !/cov|(^|:)ci$/.test(name));
  const chosen = [said, plain, scripts.slice(0, 1)].find((names) => names.length > 0) ?? [];
  return chosen.map((name) => `${program} run ${quote(name)}`).join(' && ') || undefined;
}

/** Scripts that would watch for ever although `CI` is set, each with the option that makes it run once. */
const WATCHING: [script: RegExp, option: string][] = [
  [/\bvitest\b.* (--watch|-w)(?![\w=-])|\bvitest (watch|dev)\b/, '--run'],
  [/ --watchAll(?![\w=-])/, '--watchAll=false'],
  [/ --watch(?![\w=-])|\bng test\b(?!.*watch)/, '--watch=false'],
  [/\bkarma start\b(?!.*single-?run)/i, '--single-run'],
];

/** The command that runs a package's script once. */
function runOnce(manifest: PackageJson, manager: NodeManager, script: string): string {
  const program = manager.replace('-berry', '');
  const lastStep = String(manifest.scripts?.[script]).split('&&').at(-1) ?? '';
  const option = WATCHING.find(([watches]) => watches.test(lastStep))?.[1];
  const command = script === 'test' && manager !== 'bun' ? `${program} test` : `${program} run ${script}`;
  return option && script.startsWith('test') ? `${command}${manager === 'npm' ? ' --' : ''} ${option}` : command;
}

/** An audit or an upload after the tests needs the network, and says nothing about the change. */
function withoutUpload({ scripts }: PackageJson, command: string | undefined): string | undefined {
  if (command !== 'npm test' || !/\b(aud(it)?|codecov|coveralls|snyk)\b/.test(String(scripts?.posttest)))
    return command;
  return `${scripts?.pretest ? 'npm run pretest && ' : ''}npm test --ignore-scripts`;
}

export function nodeCommands(root: string, declared: () => Declared[]): ProjectCommands {
  const manifest = readPackageJson(join(root, 'package.json'));
  // With a broken manifest `npm test` fails, which is better than finding no check.
  if (!manifest) return { test: 'npm test' };
  const manager = nodeManagerOf(root);
  const program = manager.replace('-berry', '');
  const packages = membersOf(root, manifest);

  function command(names: string[]): string | undefined {
    const own = scriptOf(manifest, names);
    if (own) return runOnce(manifest ?? {}, manager, own);
    const script = names.find((name) => packages.some((member) => scriptOf(member.manifest, [name])));
    if (!script) return undefined;
    const having = packages.filter((member) => scriptOf(member.manifest, [script]));
    return inEach(manager, script, having);
  }

  // With project references, a plain `tsc` checks nothing.
  const config = textOf(join(root, 'tsconfig.json'));
  const plainTypeScript =
    config !== '' &&
    !config.includes('"references"') &&
    packages.length === 0 &&
    existsSync(join(root, 'node_modules/.bin/tsc'));
  return {
    test:
      withoutUpload(manifest, command(SCRIPT_NAMES.test)) ??
      (isFile(join(root, 'package.json'))
        ? (otherTest(
            manifest,
            program,
            declared().flatMap((entry) => linesAtRoot(root, entry)),
          ) ?? (manager === 'bun' ? 'bun test' : undefined))
        : undefined),
    lint: command(SCRIPT_NAMES.lint),
    typecheck: command(SCRIPT_NAMES.typecheck) ?? (plainTypeScript ? 'tsc --noEmit' : undefined),
  };
}
