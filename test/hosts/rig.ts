import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { admit } from '../../src/hosts/admission.ts';
import { hostFor } from '../../src/hosts/host.ts';
import { startScriptedModel } from '../../src/hosts/scripted/server.ts';
import { loadSettings } from '../../src/settings/settings.ts';
import { cleanEnv, scratch, writeFiles } from '../support/project.ts';
import { ACCOUNTS, ALL_FORMATS } from './accounts.ts';

/** Makes `env` the whole environment of this process, and gives the way back. */
export function replaceEnv(env) {
  const before = { ...process.env };
  for (const name of Object.keys(before)) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
  return () => void replaceEnv(before);
}

/** One reply for each turn; the last is repeated. */
export const inTurns =
  (...replies) =>
  ({ turn }) =>
    replies[Math.min(turn, replies.length - 1)];

/** A real agent program on a scripted model, with a scratch HOME, and a writer's call that may change only `src/`. */
export async function openRig(provider, script, { home = scratch(), files = {}, config = '', env } = {}) {
  const account = ACCOUNTS[provider] ?? { model: 'm1', home: () => ({}), env: () => ({}) };
  const model = await startScriptedModel(script, ALL_FORMATS);
  const cwd = scratch();
  writeFiles(home, { ...account.home(model.url), '.kairos-cfg/config': config, ...files });
  writeFiles(cwd, { 'src/a.js': 'export const a = 1;\n', 'README.md': 'Read me.\n', '.env': 'PASSWORD=hunter2\n' });
  const restoreEnv = replaceEnv({ ...cleanEnv(home), ...(env ?? account.env)(model.url) });
  execFileSync('git', ['init', '-q'], { cwd });

  const rig = {
    model,
    home,
    cwd,
    requests: model.requests,
    usage: [],
    activity: [],
    corrections: [],
    read: (path) => readFileSync(join(cwd, path), 'utf8'),
    async call({ route: routed = {}, ...overrides } = {}) {
      const settings = loadSettings(undefined);
      const route = {
        role: 'implementer',
        provider,
        model: account.model,
        effort: 'high',
        source: 'default',
        ...routed,
      };
      await admit(
        route,
        { writes: true, commands: true },
        { repo: { root: cwd, gitDirectory: join(cwd, '.git') }, settings },
      );
      return (await hostFor(route, { settings })).call({
        role: route.role,
        route,
        system: ['Be exact.', `Role: ${route.role}`],
        brief: 'Task: change\n\nChange the constant.',
        attachments: [],
        cwd,
        mayRead: (path) => path !== '.env',
        mayWrite: (path) => path.startsWith('src/'),
        tools: [
          {
            name: 'run',
            description: 'Runs a command.',
            input: z.object({ command: z.string() }),
            call: async ({ command }) => `Ran ${String(command)}.`,
          },
        ],
        result: z.object({ summary: z.string().refine((text) => text !== 'TODO', 'write a real summary') }),
        signal: new AbortController().signal,
        onUsage: (usage) => rig.usage.push(usage),
        onActivity: (activity) => rig.activity.push(activity),
        withinBudget: () => true,
        takeCorrections: () => rig.corrections.splice(0),
        ...overrides,
      });
    },
    async close() {
      restoreEnv();
      await model.close();
    },
  };
  return rig;
}
