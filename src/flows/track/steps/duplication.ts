import { extname } from 'node:path';
import { readFiles, readTree } from '../../../proof/change/trees.ts';
import { isProductionPath } from '../../../lib/file-kinds.ts';
import { type Signal, verdictReader } from '../rules/chain.ts';
import { findClones, type Passage } from '../rules/clones.ts';
import type { Repo } from '../../../lib/repo.ts';
import { filesAt } from './files.ts';
import { readTrack, sha256 } from './read.ts';

const MOST_LINES_SHOWN = 80;

const isCode = (path: string) =>
  isProductionPath(path) && !/\.(json|ya?ml|toml|xml|csv|txt|svg|min\.js)$|(^|\/)(vendor|node_modules)\//.test(path);

/** A signal for each copy that the change has made, colored by the verdict on record. */
export async function duplicationIn(repo: Repo, track: string, from: string, commit: string): Promise<Signal[]> {
  const [base, head] = await Promise.all([readTree(repo, from), readTree(repo, commit)]);
  const paths = [...new Set([...head.entries.keys(), ...base.entries.keys()])].filter(isCode);
  const changed = paths.filter((path) => base.entries.get(path)?.id !== head.entries.get(path)?.id);
  const kinds = new Set(changed.map((path) => extname(path)));
  const [before, files, { documents }] = await Promise.all([
    readFiles(repo, base, changed),
    readFiles(
      repo,
      head,
      paths.filter((path) => kinds.has(extname(path))),
    ),
    readTrack(await filesAt(repo, commit), track),
  ]);
  const judged = verdictReader(documents.verdicts, sha256);
  const show = ({ file, from, to }: Passage) =>
    [`In ${file}:`, ...(files.get(file) ?? '').split('\n').slice(from - 1, Math.min(to, from + MOST_LINES_SHOWN))].join(
      '\n',
    );
  return findClones(before, files).map((pair) => ({
    link: 'dry',
    id: pair.map(({ file, from, to }) => `${file}:${from}-${to}`).join(' ~ '),
    text: '',
    restsOn: pair.map(({ file }) => file),
    ...judged('dry-checker', 'These two passages may both stay.', pair.map(show).join('\n\n')),
  }));
}
