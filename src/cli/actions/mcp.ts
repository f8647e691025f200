import { existsSync } from 'node:fs';
import { UsageError } from '../../lib/errors.ts';
import type { EditorOptions } from '../../mcp/editor.ts';
import { serve } from '../../mcp/server.ts';
import type { Output } from '../../app/text/output.ts';

export async function mcp({ project = '.', ...options }: EditorOptions & { project?: string }): Promise<Output> {
  if (!existsSync(project)) throw new UsageError(`--project: there is no folder ${project}.`);
  process.chdir(project);
  await serve(options);
  return { json: undefined };
}
