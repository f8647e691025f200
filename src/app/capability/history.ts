import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { readText } from '../../lib/files.ts';
import { recordDirectory } from '../../lib/paths.ts';
import type { Repo } from '../../lib/repo.ts';
import type { Route } from '../../engine/host.ts';

const PastCall = z.object({
  provider: z.string(),
  model: z.string(),
  briefing: z.string(),
  report: z.string(),
  base: z.string(),
  commit: z.string(),
});

export type PastCall = z.infer<typeof PastCall>;

const folderOf = (repo: Repo) => join(recordDirectory(repo), 'capabilities');

/** Appends a call to the role's log, with any further fields such as its usage. */
export function recordCall<Call extends PastCall>(repo: Repo, role: string, call: Call): void {
  mkdirSync(folderOf(repo), { recursive: true });
  appendFileSync(join(folderOf(repo), `${role}.jsonl`), `${JSON.stringify({ at: new Date(), ...call })}\n`);
}

/** The capability's last call, if that was on the same provider and model. */
export function lastCall(repo: Repo, role: string, { provider, model }: Route): PastCall | undefined {
  const line = readText(join(folderOf(repo), `${role}.jsonl`))
    ?.trimEnd()
    .split('\n')
    .at(-1);
  try {
    const call = PastCall.parse(JSON.parse(line ?? ''));
    return call.provider === provider && call.model === model ? call : undefined;
  } catch {
    return undefined;
  }
}
