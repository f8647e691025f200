import { join } from 'node:path';
import { readText } from '../lib/files.ts';
import { recordDirectory } from '../lib/paths.ts';
import type { Repo } from '../lib/repo.ts';
import { writeFile } from '../lib/write-file.ts';

/** A setting from the repo that takes effect only after a person's yes. */
export interface Proposal {
  key: string;
  value: string;
  source: string;
}

const confirmationsPath = (repo: Repo) => join(recordDirectory(repo), 'confirmed.json');

export function confirmedValues(repo: Repo): Record<string, string> {
  return JSON.parse(readText(confirmationsPath(repo)) ?? '{}');
}

/** The value itself is kept, so a proposal that changes is asked about again. */
export function confirm(repo: Repo, proposals: Proposal[]): void {
  const added = Object.fromEntries(proposals.map(({ key, value }) => [key, value]));
  writeFile(confirmationsPath(repo), JSON.stringify({ ...confirmedValues(repo), ...added }, null, 2));
}
