import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { listDirectory } from '../../lib/files.ts';
import { textOf } from '../disk.ts';
import { under } from '../sandbox/home.ts';
import { ILLUSTRATION, inEach, type Member, membersOf, nodeManagerOf, readPackageJson } from './detect-node.ts';
import { quote } from './quote.ts';

// Ignored files that a JavaScript project's tests can't do without, and that its own scripts write. The scripts are
// read from the user's checkout, so that a change can't choose them.

/** Steps such as `svelte-kit sync`, `nuxt prepare` and `prisma generate`, and not those that build or install hooks. */
const WRITES_SOURCES =
  /^(?!.*(husky|hook))(([\w@/.-]+ )+(\w+:)?(prepare|sync|generate|codegen|typegen)|(npx )?(preconstruct dev|unbuild --stub|fumadocs-mdx))( [\w ./=-]*)?$/;

/** The steps of the install scripts that write ignored source files, as one command. */
function generatedAtInstall(usersCheckout: string): string | undefined {
  const folders = [usersCheckout, ...under(usersCheckout, '* apps/* packages/*')]
    .map((folder) => relative(usersCheckout, folder) || '.')
    .filter((folder) => !ILLUSTRATION.test(folder) && existsSync(join(usersCheckout, folder, 'node_modules')));
  const commands = folders.flatMap((folder) => {
    const { postinstall, prepare } = readPackageJson(join(usersCheckout, folder, 'package.json'))?.scripts ?? {};
    return [postinstall, prepare]
      .flatMap((script) => (typeof script === 'string' ? script.split(/&&|\|\||;/) : []))
      .map((step) => step.trim())
      .filter((step) => WRITES_SOURCES.test(step))
      .map((step) => `(cd ${quote(`./${folder}`)} && PATH="$PWD/node_modules/.bin:$PATH" ${step})`);
  });
  return commands.join('; ') || undefined;
}

const stringsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn);

/** Whether a runner's settings in this folder send imports of the workspace's packages to their sources. */
const importsSources = (folder: string) =>
  listDirectory(folder).some(
    (name) =>
      /^(vite|vitest|jest)\./.test(name) &&
      /alias|conditions|tsconfig-?paths|moduleNameMapper/i.test(textOf(join(folder, name))),
  );

/** The packages that others in the workspace depend on, each after its own dependencies. */
function sharedMembers(members: Member[]): Member[] {
  const usedBy = ({ manifest }: Member) =>
    members.filter((other) =>
      [manifest?.dependencies, manifest?.devDependencies].some((list) => String(other.manifest?.name) in Object(list)),
    );
  const [seen, ordered] = [new Set<Member>(), [] as Member[]];
  function add(member: Member): void {
    if (seen.has(member)) return;
    seen.add(member);
    usedBy(member).forEach(add);
    ordered.push(member);
  }
  members.flatMap(usedBy).forEach(add);
  return ordered;
}

/** The build of a workspace whose packages import each other's built files, unless its test script sees to that. */
function workspaceBuild(usersCheckout: string, checkout: string): string | undefined {
  const root = readPackageJson(join(usersCheckout, 'package.json')) ?? {};
  const { pretest, test, build } = root.scripts ?? {};
  if (/build|compile|turbo|\bnx\b/.test([pretest, test].join())) return undefined;
  const members = membersOf(usersCheckout, root);
  const unbuilt = sharedMembers(members).filter(({ folder, manifest }) =>
    stringsIn([manifest?.main, manifest?.exports])
      .filter((file) => /\.[cm]?js$/.test(file))
      .some((file) => existsSync(join(usersCheckout, folder, file)) && !existsSync(join(checkout, folder, file))),
  );
  const tested = ['.', ...members.flatMap(({ folder, manifest }) => (manifest?.scripts?.test ? folder : []))];
  if (unbuilt.length === 0 || tested.some((folder) => importsSources(join(usersCheckout, folder)))) return undefined;
  const manager = nodeManagerOf(usersCheckout);
  if (unbuilt.every(({ manifest }) => manifest?.scripts?.build)) return inEach(manager, 'build', unbuilt);
  return build ? `${manager.replace('-berry', '')} run build` : undefined;
}

/** What runs in a checkout where the setting `prepare` names nothing. */
export const foundPreparation = (usersCheckout: string, checkout: string): string | undefined =>
  generatedAtInstall(usersCheckout) ?? workspaceBuild(usersCheckout, checkout);
