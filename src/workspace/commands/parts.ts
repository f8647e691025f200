import { normalize } from 'node:path';
import { quote } from './quote.ts';

/** The tests of one language in one project. `folder` counts from the repo's root. */
export interface Part {
  folder: string;
  command: string;
}

const SUBSHELL = /\((?:cd ((?:'[^']*'|\\'|[\w@%+=:,./-])+) && )?((?:'[^']*'|\\'|[^'()\\])+)\)(?: && |$)/gy;

/** One shell command that a person or an agent can type. */
export function joinParts(parts: Part[]): string {
  if (parts.length === 1 && parts[0]?.folder === '.') return parts[0].command;
  return parts
    .map(({ folder, command }) => (folder === '.' ? `(${command})` : `(cd ${quote(`./${folder}`)} && ${command})`))
    .join(' && ');
}

/** The reverse of `joinParts`. Any other command is one part. */
export function splitParts(whole: string): Part[] {
  const parts = [...whole.matchAll(SUBSHELL)].map(([, folder = '.', command = '']) => ({
    folder: normalize(folder.replace(/\\(')|'/g, '$1')),
    command,
  }));
  return parts.length > 0 && joinParts(parts) === whole ? parts : [{ folder: '.', command: whole }];
}
