import { readFileSync } from 'node:fs';
import { isAbsolute, join, normalize } from 'node:path';
import { currentTree, requirePosition } from './checkout/checkout.ts';
import { type Slot, slotGit } from './checkout/slot.ts';
import { quote } from './commands/quote.ts';
import { failed } from './commands/run.ts';
import { createScratchCommit } from './commits.ts';
import {
  contains,
  type Ecosystem,
  LIST_PROJECT_FILES,
  type Project,
  projectsIn,
  dependenciesKey,
} from './dependencies/projects.ts';
import { FROM_AN_INDEX, recordRequirement } from './dependencies/requirements.ts';
import { createInstall, withStore } from './dependencies/store.ts';
import { isFile, placeFile, staysWithin } from './disk.ts';
import type { CommandResult, PackageOptions } from './types.ts';

/** A name in a registry, with a version. Anything else could be an option, a path, a URL or another package's alias. */
const SPECS: Record<Ecosystem, { pattern: RegExp; example: string }> = {
  node: {
    pattern: /^(?!.*\.(tgz|tar|gz)$)(@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*(@[\w^~<>=*][\w^~<>=*.+| -]*)?$/i,
    example: 'zod@^4',
  },
  python: { pattern: FROM_AN_INDEX, example: 'httpx>=0.27' },
  go: { pattern: /^[a-z\d][\w-]*\.[\w.-]+(\/\w[\w.~-]*)*(@\w[\w.+-]*)?$/i, example: 'golang.org/x/text@latest' },
  cargo: { pattern: /^[a-z][\w-]*(@[\d^~<>=*][\w^~<>=*.+-]*)?$/i, example: 'serde@1' },
};
const LONGEST_SPEC = 214;

const fits = (ecosystem: Ecosystem, spec: string) =>
  spec.length <= LONGEST_SPEC && !/[\n\r"]/.test(spec) && SPECS[ecosystem].pattern.test(spec);

async function projectsOf(slot: Slot): Promise<Project[]> {
  return projectsIn(slot.path, await slotGit(slot, LIST_PROJECT_FILES)).filter(({ manifests }) => manifests.length > 0);
}

/** Callers hold the slot's lock, and give the checkout its dependencies afterwards. */
export async function addPackages(
  slot: Slot,
  packages: string[],
  options: PackageOptions = {},
): Promise<CommandResult> {
  const { context } = slot;
  const { dev = false } = options;
  const directory = normalize(options.directory || '.').replace(/(?<=.)\/$/, '');
  if (packages.length === 0) return failed('No package was named.');
  if (isAbsolute(directory) || !staysWithin(slot.path, join(directory, 'file')))
    return failed(`"${directory}" is not a folder of the project.`);

  const position = requirePosition(slot);
  const tree = await currentTree(slot, position);
  const here = (await projectsOf(slot)).filter(({ manifests }) =>
    manifests.some((path) => join(path, '..') === directory),
  );
  if (!here[0])
    return failed(
      `"${directory}" holds no package.json, pyproject.toml, requirements.txt, go.mod or Cargo.toml. Create one first.`,
    );
  const project = here.find(({ ecosystem }) => packages.every((spec) => fits(ecosystem, spec)));
  if (!project) {
    const { ecosystem } = here[0];
    const bad = packages.find((spec) => !fits(ecosystem, spec))?.slice(0, LONGEST_SPEC);
    return failed(
      `${JSON.stringify(bad)} is not a package's name with an optional version, such as ${SPECS[ecosystem].example}.`,
    );
  }

  const commit = await createScratchCommit(context.repo, tree, [position.commit], 'Add packages');
  const signal = AbortSignal.any([context.shell.signal, ...(options.signal ? [options.signal] : [])]);
  return withStore(context, signal, () =>
    createInstall(context, { commit, project, signal }, async (installer, install) => {
      const { manager } = installer;
      const add = `${manager.add(dev, directory === project.folder)} ${packages.map(quote).join(' ')}`;
      const addInstalls = project.ecosystem === 'node' || manager.name === 'pip';
      const result = await installer.download(addInstalls ? add : `${add} && ${manager.install}`, directory);
      if (result.exitCode !== 0) return { result, key: '' };
      if (manager.name === 'pip')
        for (const spec of packages) recordRequirement(join(install.path, directory), installer.venv, spec, dev);

      await currentTree(install, requirePosition(install));
      const changed =
        (await projectsOf(install)).find(
          (other) => other.ecosystem === project.ecosystem && other.folder === project.folder,
        ) ?? project;
      for (const path of changed.manifests.filter(
        (name) => isFile(join(install.path, name)) && contains(project.folder, name),
      )) {
        placeFile(slot.path, path, readFileSync(join(install.path, path)));
      }
      return { result, key: dependenciesKey(install.path, changed) };
    }),
  );
}
