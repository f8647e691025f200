import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../lib/errors.ts';
import { roleNames } from '../../settings/roles.ts';
import { suggest } from '../../lib/nearest.ts';
import type { Repo } from '../../lib/repo.ts';
import { writeFile } from '../../lib/write-file.ts';
import { pathWithin } from '../confinement.ts';
import { EFFORTS } from '../providers.ts';
import { defaultMode } from './capabilities.ts';
import { CODEX_MODEL, PROFILE_FILE, type ProfileFile } from './profile.ts';

const FAST_CODEX = { fast_model: 'gpt-6-luna', fast_reasoning_effort: 'low' } as const;

/** Each names the roles that go to Codex. The others get no row, and so keep their own Claude model and effort. */
export const PROFILE_MIXES = {
  default: {
    description: 'Claude plans and writes; Codex reviews, verifies and researches',
    onCodex: /reviewer|verifier|^dry-|^researcher$/,
  },
  'claude-heavy': {
    description: 'Claude does all but the code review, which is a second opinion from Codex',
    onCodex: /^(code-|pr-)?reviewer$/,
  },
  'codex-heavy': { description: 'Codex does everything', onCodex: /./ },
};

function profileOf(onCodex: RegExp): ProfileFile {
  const rows = roleNames()
    .filter((role) => onCodex.test(role))
    .map((role) => {
      const execution_mode = defaultMode(role);
      const fast = execution_mode === 'typed-pipeline' ? FAST_CODEX : {};
      return [role, { provider: 'codex', model: CODEX_MODEL, reasoning_effort: 'high', ...fast, execution_mode }];
    });
  const provider = { supported_reasoning_efforts: [...EFFORTS] };
  return {
    schema_version: 1,
    providers: { claude: provider, codex: provider },
    capabilities: Object.fromEntries(rows),
  };
}

/** Writes a mix as the repo's routing profile, and gives that file's path. */
export function writeProfile(repo: Repo, mix: string, { replace = false } = {}): string {
  const chosen = Object.entries(PROFILE_MIXES).find(([name]) => name === mix)?.[1];
  if (!chosen) throw new UsageError(`There is no mix "${mix}".`, suggest(mix, Object.keys(PROFILE_MIXES)));
  const path = join(repo.root, PROFILE_FILE);
  if (pathWithin(repo.root, path) !== PROFILE_FILE)
    throw new UsageError(`${PROFILE_FILE} is behind a link.`, 'Remove the link.');
  if (existsSync(path) && !replace)
    throw new UsageError(`${PROFILE_FILE} exists already.`, 'Edit it, or delete it first.');
  writeFile(path, `${JSON.stringify(profileOf(chosen.onCodex), null, 2)}\n`);
  return PROFILE_FILE;
}
