import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../lib/errors.ts';
import { listDirectory, readText } from '../lib/files.ts';
import { oneLine } from '../lib/format.ts';
import type { Settings } from '../settings/settings.ts';
import { acpProfile } from './acp/profiles.ts';
import { SESSION_FILE } from './acp/sessions.ts';
import { commandOf } from './program.ts';
import { findProvider } from './providers.ts';

const DELETION_TIMEOUT_MS = 60_000;

async function deleteSession(name: string, sessionId: string, settings: Settings): Promise<string[]> {
  const provider = findProvider(name, settings);
  const deletion = acpProfile(name).deletion?.(sessionId);
  if (!provider || !deletion) return [];
  try {
    const options = { cwd: '/', env: { ...process.env, ...deletion.env }, timeout: DELETION_TIMEOUT_MS };
    // The program may be started through a launcher, as in `npx opencode-ai acp`.
    const [program, ...args] = commandOf(provider);
    const launcher = args.includes('acp') ? args.slice(0, args.lastIndexOf('acp')) : args;
    const deleting = promisify(execFile)(program, [...launcher, ...deletion.args], options);
    deleting.child.stdin?.end();
    await deleting;
    return [];
  } catch (error) {
    return [`${provider.label} may still have the session ${sessionId}: ${oneLine(messageOf(error), 200)}`];
  }
}

/** Removes a run's conversations, also from the agent programs that keep their own. Says which of those may be left. */
export async function removeConversations(directory: string, settings: Settings): Promise<string[]> {
  const left: string[] = [];
  for (const folder of listDirectory(directory).map((id) => join(directory, id))) {
    for (const file of listDirectory(folder).filter((name) => name.endsWith(SESSION_FILE))) {
      const provider = file.slice(0, -SESSION_FILE.length);
      left.push(...(await deleteSession(provider, readText(join(folder, file)) ?? '', settings)));
    }
  }
  rmSync(directory, { recursive: true, force: true });
  return left;
}
