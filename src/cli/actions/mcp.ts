import { existsSync } from 'node:fs';
import { UsageError } from '../../errors.ts';
import { type SeatOptions, seatIn } from '../../mcp/seat.ts';
import { serve } from '../../mcp/server.ts';
import { untilInterrupted } from '../attend.ts';
import type { Output } from '../command.ts';

export async function mcp({ project = '.', ...options }: SeatOptions & { project?: string }): Promise<Output> {
  if (!existsSync(project)) throw new UsageError(`--project: there is no folder ${project}.`);
  process.chdir(project);
  await untilInterrupted(({ signal }) => serve(seatIn(options), signal));
  return { json: undefined };
}
