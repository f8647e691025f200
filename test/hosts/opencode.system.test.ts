import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { removeConversations } from '../../src/hosts/conversations.ts';
import { loadSettings } from '../../src/settings/settings.ts';
import { needSandbox } from '../support/programs.ts';
import { scratch } from '../support/project.ts';
import { ACCOUNTS } from './accounts.ts';
import { conformance } from './conformance.ts';
import { inTurns, openRig } from './rig.ts';

describe('OpenCode', () => conformance('opencode'));

test('removing a conversation deletes its session from OpenCode', async () => {
  ACCOUNTS.opencode.install();
  needSandbox();
  const rig = await openRig('opencode', inTurns({ result: { summary: 'Done.' } }, { hang: true }));
  onTestFinished(() => rig.close());
  const directory = scratch();
  const folder = join(directory, randomUUID());
  mkdirSync(folder);
  await rig.call({ conversation: { folder, onStart() {} } });
  const id = readFileSync(join(folder, 'opencode.acp-session'), 'utf8');
  const stored = () => execFileSync('opencode', ['db', 'select id from session'], { cwd: '/', encoding: 'utf8' });
  expect(stored()).toContain(id);
  expect(await removeConversations(directory, loadSettings(undefined))).toEqual([]);
  expect(stored()).not.toContain(id);
});
