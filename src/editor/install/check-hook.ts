import { quote } from '../../workspace/commands/quote.ts';
import { claudeSettingsPath } from '../formats/claude.ts';
import type { Entry, Place } from '../formats/types.ts';
import { launchFor } from '../generate.ts';
import { jsonItems } from './json-entry.ts';

/** Claude Code's own limit is too short for many test suites. */
const TIMEOUT_SECONDS = 1800;

/** The hooks that note where a Claude Code session began, and check its changes when it stops. */
export function checkHookEntries(place: Place): Entry[] {
  const { server } = launchFor('claude', { portable: false });
  const command = [...server.slice(0, server.lastIndexOf('mcp')), 'check-hook'].map(quote).join(' ');
  const hooks = [{ type: 'command', command, timeout: TIMEOUT_SECONDS }];
  const isOurs = (item: unknown) => /kairos\S* check-hook"/.test(JSON.stringify(item));
  return ['SessionStart', 'Stop'].map((event) =>
    jsonItems(claudeSettingsPath(place), ['hooks', event], [{ hooks }], isOurs),
  );
}
