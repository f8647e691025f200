import type { Settings } from '../settings/settings.ts';
import type { Repo } from '../workspace/repo.ts';
import { claudeAccount, requireClaudeAccount } from './claude/account.ts';
import type { Route } from './types.ts';

export interface Needs {
  writes: boolean;
  commands: boolean;
}

/** Throws, before anything is paid, where a route can't serve a role. */
export async function admit(_route: Route, _needs: Needs, _context: { repo: Repo; settings: Settings }): Promise<void> {
  requireClaudeAccount();
}

export function describeAccount(): string {
  return claudeAccount().description ?? 'no Claude account';
}
