import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Hono } from 'hono';
import * as z from 'zod';
import { listDirectory, readText } from '../../lib/files.ts';
import { recordDirectory } from '../../lib/paths.ts';
import type { Repo } from '../../lib/repo.ts';
import { writeFile } from '../../lib/write-file.ts';
import { bodyOf, limitBody } from './body.ts';

const draft = z.object({ name: z.string().max(200), text: z.string().nullable() });

/** Keeps what a person typed and has not sent. A browser's own storage ends with the port, which is new at each launch. */
export function draftRoutes(repo: Repo): Hono {
  const folder = join(recordDirectory(repo), 'drafts');
  return new Hono()
    .get('/drafts', (c) => {
      const files = listDirectory(folder).filter((file) => file.endsWith('.json'));
      const nameOf = (file: string) => decodeURIComponent(file.slice(0, -'.json'.length));
      return c.json(Object.fromEntries(files.map((file) => [nameOf(file), readText(join(folder, file))])));
    })
    .post('/drafts', limitBody, async (c) => {
      const { name, text } = await bodyOf(c, draft);
      const path = join(folder, `${encodeURIComponent(name)}.json`);
      if (text === null) rmSync(path, { force: true });
      else writeFile(path, text, { durable: false });
      return c.json({});
    });
}
