import { existsSync } from 'node:fs';
import type { Output } from '../../app/text/output.ts';
import type { EditorOptions } from '../../editor/host-editor.ts';
import { UsageError } from '../../lib/errors.ts';
import { serve } from '../../mcp/server.ts';

export async function mcp({ project = '.', ...options }: EditorOptions & { project?: string }): Promise<Output> {
  if (!existsSync(project)) throw new UsageError(`--project: there is no folder ${project}.`);
  process.chdir(project);
  await serve(options);
  return { json: undefined };
}
