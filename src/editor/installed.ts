import { join } from 'node:path';
import { readText } from '../lib/files.ts';
import type { Editor } from './formats/types.ts';
import { markOf } from './mark.ts';

/** A role's agent file in the first of these folders that has one. */
export function installedAgent(editor: Editor, folders: string[], role: string) {
  for (const folder of folders) {
    const path = join(folder, editor.agentPath(role));
    const text = readText(path);
    if (text === undefined) continue;
    const model = /^model\s*[:=]\s*["']?(.+?)(\[effort=\w+\])?["']?\s*$/m.exec(text)?.[1];
    return { path, text, model, edited: markOf(text)?.edited ?? true };
  }
  return undefined;
}
