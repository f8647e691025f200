import { homedir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { agentName } from '../names.ts';
import type { EditorCommand, Files, Place } from './types.ts';

/** Under the one minute after which most editors give up on a tool call. */
export const USUAL_PATIENCE = 50;

export const markdown = (head: object, body: string): string =>
  `---\n${stringify(head, { lineWidth: 0 })}---\n\n${body}\n`;

export const markdownAgentPath = (role: string): string => `agents/${agentName(role)}.md`;

export const rootOf = (place: Place): string => place?.root ?? homedir();

export const configHome = (): string => process.env.XDG_CONFIG_HOME || join(homedir(), '.config');

/** Only Claude Code has names with a colon. */
export const flatName = ({ name }: EditorCommand): string => name.replace(':', '-');

export function commandAsSkill(command: EditorCommand): Files {
  const head = { name: flatName(command), description: command.description, 'disable-model-invocation': true };
  return { [`skills/${head.name}/SKILL.md`]: markdown(head, command.prompt("the rest of the person's message")) };
}
