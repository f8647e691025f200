import { lstatSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { AgentCall } from '../engine/host.ts';

export type Reach = Pick<AgentCall, 'cwd' | 'mayRead' | 'mayWrite'>;

/** Resolves links in a path whose end may not exist yet. Throws on a dangling link, which a write would follow. */
function destination(path: string): string {
  if (lstatSync(path, { throwIfNoEntry: false })) return realpathSync.native(path);
  return join(destination(dirname(path)), basename(path));
}

/** A path relative to a folder, with links followed; undefined where it leads outside. */
export function pathWithin(folder: string, path: string): string | undefined {
  try {
    const inside = relative(realpathSync.native(folder), destination(resolve(folder, path)));
    return inside === '..' || inside.startsWith('../') ? undefined : inside;
  } catch {
    return undefined;
  }
}

/** Why an agent may not read or write a path, in words for the agent; undefined where it may. */
export function refusal(reach: Reach, access: 'read' | 'write', path: string): string | undefined {
  const inside = pathWithin(reach.cwd, path);
  if (inside === undefined) return `${path} is outside your working folder.`;
  if (access === 'read') return inside === '' || reach.mayRead(inside) ? undefined : `You may not read ${inside}.`;
  if (reach.mayWrite?.(inside)) return undefined;
  return `Your role may not write ${inside}. If the task needs that, say so in your result.`;
}
