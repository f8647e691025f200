import { join } from 'node:path';
import { parse } from 'smol-toml';
import { listDirectory } from '../../lib/files.ts';
import { sitePackages } from '../commands/detect-python.ts';
import { isFile, placeFile, textOf } from '../disk.ts';

type Groups = Record<string, unknown[] | undefined>;

interface Pyproject {
  project?: { dependencies?: unknown[]; 'optional-dependencies'?: Groups };
  'dependency-groups'?: Groups;
  tool?: { poetry?: { dependencies?: object; group?: object } };
}

const TEST_GROUPS = ['dev', 'test', 'tests', 'testing'];

/** A name with extras, versions and markers. A path, a URL or an option could make pip run the project's code. */
export const FROM_AN_INDEX =
  /^[a-z\d][\w.-]*(?<!\.(whl|zip|gz|tgz|tar|bz2|xz))\s*(\[[\w, .-]+\])?\s*([<>=!~(][\w\s.*+<>=!~,()]*)?(;[^@/]*)?$/i;

function readPyproject(path: string): Pyproject {
  try {
    return parse(textOf(path));
  } catch {
    // The project's own tools report the syntax error.
    return {};
  }
}

/** What a pyproject.toml or a requirements file asks for in order to run the tests. */
export function pythonRequirements(path: string): string[] {
  if (!path.endsWith('.toml')) {
    return textOf(path)
      .split('\n')
      .map((line) => line.replace(/(^|\s)(#|--hash|\\).*/s, '').trim())
      .filter(Boolean);
  }
  const { project, 'dependency-groups': groups, tool } = readPyproject(path);
  const forTests = TEST_GROUPS.flatMap((name) => [project?.['optional-dependencies']?.[name], groups?.[name]]);
  const poetry = [tool?.poetry?.dependencies, tool?.poetry?.group].flatMap((table) =>
    table ? JSON.stringify(table) : [],
  );
  return [project?.dependencies, ...forTests, poetry].flat().filter((entry) => typeof entry === 'string');
}

const nameOf = (requirement: string) => /^[\w.-]*/.exec(requirement)?.[0].toLowerCase().replace(/[-.]/g, '_');

/** Pip has no command that records a dependency. One asked for without a version gets the version installed. */
export function recordRequirement(folder: string, venv: string, requirement: string, dev: boolean): void {
  const installed = sitePackages(venv)
    .flatMap(listDirectory)
    .map((entry) => /^([^-]+)-(.+)\.dist-info$/.exec(entry));
  const version = installed.find((match) => match?.[1] && nameOf(match[1]) === nameOf(requirement))?.[2];
  const versioned = (operator: string) =>
    version && !/[<>=]/.test(requirement) ? requirement + operator + version : requirement;

  const pyproject = textOf(join(folder, 'pyproject.toml'));
  const list = /^\[project\]\s(?:(?!^\[)[^])*?^dependencies\s*=\s*\[/m;
  if (!dev && !isFile(join(folder, 'requirements.txt')) && list.test(pyproject)) {
    return placeFile(
      folder,
      'pyproject.toml',
      pyproject.replace(list, (start) => `${start}\n    "${versioned('>=')}",`),
    );
  }
  const file = dev ? 'requirements-dev.txt' : 'requirements.txt';
  const lines = textOf(join(folder, file))
    .trimEnd()
    .split('\n')
    .filter((line, _, all) => (line !== '' || all.length > 1) && nameOf(line) !== nameOf(requirement));
  placeFile(folder, file, `${[...lines, versioned('==')].join('\n')}\n`);
}
