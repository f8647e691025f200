import { hash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { workFolders } from '../artifacts/background.ts';
import { artifactNames } from '../artifacts/names.ts';
import { artifactPath, restoreArtifacts } from '../engine/artifact-files.ts';
import { runPaths } from '../engine/layout.ts';
import { openStore } from '../engine/store.ts';
import { openInBrowser } from '../lib/browser.ts';
import { messageOf, UsageError } from '../lib/errors.ts';
import { readText } from '../lib/files.ts';
import { listSome } from '../lib/format.ts';
import { suggest } from '../lib/nearest.ts';
import { stateDirectory } from '../lib/paths.ts';
import type { Repo } from '../lib/repo.ts';
import { writeFile } from '../lib/write-file.ts';
import { findRepo } from '../workspace/repo.ts';
import { artifactDirectory } from '../workspace/run-checkout.ts';
import { artifactPage } from './document/page.tsx';
import { parseArtifact, requireArtifactSize } from './document/read.ts';
import { matchName } from './store.ts';
import type { Output } from './text/output.ts';

/** Asks the person which of several names they mean. */
export type Choose = (what: 'run' | 'file', names: string[]) => Promise<string>;

interface ViewOptions {
  run?: string;
  out?: string;
  open?: boolean;
  choose?: Choose;
}

const refuseSeveral: Choose = (what, names) => {
  throw new UsageError(
    `Several ${what}s fit.`,
    `Name one${what === 'run' ? ' with --run' : ''}: ${listSome(names, 12)}`,
  );
};

function newestFirst(repo: Repo, folders: string[]): string[] {
  const timeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  const written = new Map(
    folders.map((folder) => [
      folder,
      timeOf(artifactDirectory(repo, folder)) ?? timeOf(runPaths(repo, folder).journal),
    ]),
  );
  return folders.toSorted((a, b) => (written.get(b) ?? 0) - (written.get(a) ?? 0));
}

function restored(repo: Repo, folder: string, name: string): string {
  restoreArtifacts(repo, folder);
  return artifactPath(repo, folder, name);
}

export async function locateArtifact(
  file: string | undefined,
  { run, choose = refuseSeveral }: ViewOptions,
): Promise<string> {
  const pick: Choose = async (what, names) => (names.length === 1 && names[0]) || choose(what, names);
  const given = file === undefined || run ? undefined : statSync(file, { throwIfNoEntry: false });
  if (file && given?.isFile()) return resolve(file);
  const repo = await findRepo().catch((error) => {
    throw file ? new UsageError(`There is no file ${file}.`) : error;
  });
  const all = [...new Set([...workFolders(repo), ...openStore(repo).ids()])];
  // A path into `.kairos/` names its run, also where the file was deleted or is in another linked worktree.
  const [, inRun, inner] = /(?:^|\/)\.kairos\/([^/]+_[^/]+)\/?(.+)?$/.exec(file ?? '') ?? [];
  const [folderName, name] = inRun ? [inRun, inner] : given ? [basename(resolve(file ?? '')), undefined] : [run, file];
  // The top of `.kairos/` holds the files that all runs share, and early KAIROS wrote its phases there.
  const folders = folderName ? [await matchName(folderName, all)] : [...newestFirst(repo, all), '.'];

  if (name === undefined) {
    const phases = (folder: string) => artifactNames(repo, folder).filter((each) => /^\d/.test(each));
    const withPhases = folders.filter((folder) => phases(folder).length > 0);
    if (withPhases.length === 0)
      throw new UsageError('There are no phase artifacts to show yet.', 'Start a run: kairos run "<request>"');
    const folder = await pick('run', withPhases);
    return restored(repo, folder, await pick('file', phases(folder)));
  }
  const wanted = /\.\w+$/.test(name) ? name : `${name}.md`;
  const holders = folders.filter(
    (folder) =>
      artifactNames(repo, folder).includes(wanted) || existsSync(join(artifactDirectory(repo, folder), wanted)),
  );
  if (holders.length > 0) return restored(repo, await pick('run', holders), wanted);
  const known = [...new Set(folders.flatMap((folder) => artifactNames(repo, folder)))];
  throw new UsageError(
    `There is no file ${name}, here or in ${folderName ? folders[0] : '.kairos/'}.`,
    known.length > 0 ? suggest(wanted, known) : undefined,
  );
}

/** Saves an artifact as a page. It takes no repo, since a file can also be named from outside one. */
export async function viewArtifact(file: string | undefined, options: ViewOptions): Promise<Output> {
  const { out, open } = options;
  const source = await locateArtifact(file, options);
  requireArtifactSize(source, statSync(source).size);
  const text = readText(source) ?? '';
  if (text.includes('\0')) throw new UsageError(`${source} is not UTF-8 text.`, 'Save it as UTF-8.');
  const name = basename(source);
  const folder = join(stateDirectory(), 'views', hash('sha256', source).slice(0, 12));
  const path = out ? resolve(out) : join(folder, `${name.replace(/\.\w+$/, '')}.html`);
  if (out && !/\.html?$/i.test(out)) throw new UsageError(`--out: "${out}" does not end in .html.`);
  const page = artifactPage(parseArtifact(name, text), basename(dirname(source)));
  try {
    writeFile(path, page, { durable: false });
  } catch (error) {
    throw new UsageError(`Could not save ${path}: ${messageOf(error)}`);
  }
  if (open) openInBrowser(pathToFileURL(path).href);
  return { json: { path }, text: path };
}
