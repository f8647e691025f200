import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { listDirectory, readText } from '../lib/files.ts';
import { packageRoot } from '../lib/paths.ts';
import { SKILLS_DIRECTORY } from '../contracts/contract.ts';
import { findProgram } from '../workspace/commands/environment.ts';
import { editorAgents } from './agents.ts';
import { editorCommands } from './commands.ts';
import type { Editor, Files, Launch, Place } from './formats/types.ts';
import { marked } from './mark.ts';
import type { EditorName } from './names.ts';

/** The agents, commands and skills, in one editor's format. */
export function generateFiles(editor: Editor, place: Place): Files {
  const agents = editorAgents(editor.provider, place, editor.sharesAgents);
  const files: [string, string][] = [
    ...agents.map((agent): [string, string] => [editor.agentPath(agent.role), editor.agentText(agent)]),
    ...editorCommands().flatMap((command) => Object.entries(editor.commandFiles(command))),
    ...listDirectory(SKILLS_DIRECTORY).map((skill): [string, string] => [
      `skills/${skill}/SKILL.md`,
      readText(join(SKILLS_DIRECTORY, skill, 'SKILL.md')) ?? '',
    ]),
  ];
  return Object.fromEntries(files.map(([path, text]) => [path, marked(text)]));
}

/** `brew upgrade` deletes the folder that Node runs from, and keeps a link to the newest under `opt`. */
export function lastingNodePath(node = process.execPath): string {
  const linked = node.replace(/\/Cellar\/([^/]+)\/[^/]+\//, '/opt/$1/');
  return existsSync(linked) ? linked : node;
}

/** A project's files get committed, so they name a program as the PATH does, if that finds this very Kairos. */
export function launchFor(host: EditorName, { portable }: { portable: boolean }): Launch {
  function program(name: string, script: string): [string, ...string[]] {
    const path = join(packageRoot, 'dist', script);
    const found = portable ? findProgram(name) : undefined;
    return found && realpathSync(found) === path ? [name] : [lastingNodePath(), path];
  }
  return {
    server: [...program('kairos', 'kairos.cjs'), 'mcp', '--host', host],
    hook: program('kairos-hook', 'hook.cjs'),
  };
}
