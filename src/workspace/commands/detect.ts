import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../../files.ts';
import type { Settings } from '../../settings/settings.ts';
import type { ProjectCommands } from '../types.ts';

export function projectCommands(root: string, settings: Settings): ProjectCommands {
  const scripts = JSON.parse(readText(join(root, 'package.json')) ?? '{}').scripts ?? {};
  const commands: ProjectCommands = {};
  if (existsSync(join(root, 'pytest.ini'))) commands.test = 'python3 -m pytest';
  for (const name of ['test', 'lint', 'typecheck'] as const) {
    if (scripts[name] && !scripts[name].includes('no test specified')) commands[name] = `npm run ${name}`;
    const chosen = settings.get(name);
    if (chosen === 'off') delete commands[name];
    else if (chosen) commands[name] = chosen;
  }
  return commands;
}
