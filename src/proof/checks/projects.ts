import { dirname } from 'node:path';
import { isTestSource } from '../../lib/test-paths.ts';
import { isProductionPath } from '../../lib/file-kinds.ts';
import { foldersAbove, projectOf, testsIn } from '../../workspace/commands/detect.ts';
import { joinParts, type Part, splitParts } from '../../workspace/commands/parts.ts';
import { groupBy } from '../../lib/group-by.ts';
import type { Change } from '../change/change.ts';
import type { Tree } from '../change/trees.ts';
import type { Draft } from '../findings.ts';
import type { ProofContext } from '../types.ts';
import { recall, remember } from './cache.ts';
import { type Check, earlierRun, finished, type CheckRun } from './run.ts';

interface Project {
  folder: string;
  parts: Part[];
  /** The files in it that may hold tests, without those of projects further down. */
  tests: string[];
}

const mayHoldTests = (path: string) => isTestSource(path) || path.endsWith('.rs');

/** The projects with tests that hold these files, the root included. */
export async function projectsHolding(
  { repo, workspace }: ProofContext,
  tree: Tree,
  files: string[],
): Promise<Project[]> {
  const key = ['projects', tree.tree, files, await workspace.fingerprint()];
  const projects =
    recall<Project[]>(repo, key) ??
    (await workspace.withClean(tree.commit, async ({ path: root }) => {
      const ownerOf = projectOf(root);
      const tests = groupBy([...tree.entries.keys()].filter(mayHoldTests), ownerOf);
      return [...new Set(files.map(ownerOf))]
        .map((folder) => ({ folder, parts: testsIn(root, folder), tests: tests.get(folder) ?? [] }))
        .filter((project) => project.tests.length > 0);
    }));
  remember(repo, key, projects);
  return projects;
}

/** The folders that would have tests and no result, if they were projects. */
function foldersWithUnrunTests({ entries }: Tree, ran: Set<string>): Set<string> {
  const tests = [...entries.keys()].filter(mayHoldTests);
  const folders = new Set(tests.flatMap((path) => (ran.has(path) ? [] : foldersAbove(path))));
  for (const path of tests) if (ran.has(path)) folders.delete(dirname(path));
  return folders;
}

const NO_COMMAND = 'Name a command that runs them all, as `test` in .kairos-cfg/config.';

/**
 * `check` widened by the tests of each project that the change touches and that `run` shows no test of. A project
 * whose tests have no command is a finding. A `test` setting is taken as complete.
 */
async function widenToTouched(
  context: ProofContext,
  change: Change,
  check: Check | undefined,
  run: CheckRun | undefined,
): Promise<{ check?: Check; drafts: Draft[] }> {
  const touched = change.files.map(({ path }) => path).filter((path) => isProductionPath(path) || isTestSource(path));
  const known = check ? splitParts(check.command) : [];
  if (context.settings.get('test')) return { check, drafts: [] };

  const before = check && (await earlierRun(context, check, change.base));
  const ran = new Set([...(run?.tests ?? []), ...(before?.tests ?? [])].map(({ file }) => file));
  const isKnown = (folder: string) => known.some((part) => part.folder === folder);
  const unproven = foldersWithUnrunTests(change.head, ran);
  // Finding the projects takes a checkout.
  if (!touched.flatMap(foldersAbove).some((folder) => unproven.has(folder) && !isKnown(folder)))
    return { check, drafts: [] };
  const left = (await projectsHolding(context, change.head, touched)).filter(
    ({ folder, tests }) => !isKnown(folder) && !tests.some((file) => ran.has(file)),
  );
  const parts = left.flatMap((project) => project.parts);
  // A command with no results per test may run the projects below it.
  const mayHaveRun = (folder: string) =>
    !run?.tests && known.some((part) => part.folder === '.' || folder.startsWith(`${part.folder}/`));
  const drafts = left
    .filter(
      ({ folder, parts: own, tests }) => check && own.length === 0 && tests.some(isTestSource) && !mayHaveRun(folder),
    )
    .map(({ folder, tests }): Draft => {
      const evidence = `The change touches the project in ${folder}/, and no command was found for its tests. ${NO_COMMAND}`;
      return { kind: 'test-not-run', file: tests.find(isTestSource) ?? '', line: 1, subject: '(file)', evidence };
    });
  return { check: parts.length > 0 ? { name: 'test', command: joinParts([...known, ...parts]) } : check, drafts };
}

/** Runs the repo's test command, and with it the tests of every project that the change touches. */
export async function runTouched(
  context: ProofContext,
  change: Change,
  command: string | undefined,
  runTests: (check: Check) => Promise<CheckRun>,
): Promise<{ check?: Check; run?: CheckRun; drafts: Draft[] }> {
  const own = command ? ({ name: 'test', command } as const) : undefined;
  const run = own && (await runTests(own));
  if (run && !finished(run)) return { check: own, run, drafts: [] };
  const { check, drafts } = await widenToTouched(context, change, own, run);
  return { check, drafts, run: check && check !== own ? await runTests(check) : run };
}
