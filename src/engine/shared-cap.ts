import { join } from 'node:path';
import { runPaths } from './layout.ts';
import { type SharedCap, spendOf } from './spend.ts';
import { savedSummary } from './store.ts';
import { readText } from '../lib/files.ts';
import { recordDirectory } from '../lib/paths.ts';
import type { Repo } from '../lib/repo.ts';
import { writeFile } from '../lib/write-file.ts';

/** Runs that share one cap. It is kept on disk, so that it applies in every process that drives one of them. */
export interface Pool {
  capUsd?: number;
  runs: string[];
}

/** What each run of a batch records about its batch. */
export interface Membership {
  /** The digest of the request as it was typed. */
  request: string;
  pool: string;
}

const poolPath = (repo: Repo, pool: string) => join(recordDirectory(repo), 'batches', `${pool}.json`);
const membershipPath = (repo: Repo, id: string) => join(runPaths(repo, id).folder, 'batch.json');
const read = (path: string) => JSON.parse(readText(path) ?? 'null') ?? undefined;

export const readPool = (repo: Repo, pool: string): Pool | undefined => read(poolPath(repo, pool));
export const membershipOf = (repo: Repo, id: string): Membership | undefined => read(membershipPath(repo, id));

export function writePool(repo: Repo, id: string, pool: Pool): void {
  writeFile(poolPath(repo, id), JSON.stringify(pool));
}

export function writeMembership(repo: Repo, id: string, membership: Membership): void {
  writeFile(membershipPath(repo, id), JSON.stringify(membership));
}

export function spendOfRuns(repo: Repo, ids: string[]): number {
  return ids.flatMap((id) => savedSummary(repo, id) ?? []).reduce((sum, run) => sum + spendOf(run), 0);
}

export function sharedCapOf(repo: Repo, id: string): ReturnType<SharedCap> {
  const membership = membershipOf(repo, id);
  const pool = membership && readPool(repo, membership.pool);
  if (pool?.capUsd === undefined) return undefined;
  const others = pool.runs.filter((other) => other !== id);
  return { capUsd: pool.capUsd, othersUsd: spendOfRuns(repo, others) };
}
