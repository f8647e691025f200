import { hash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { UsageError } from '../lib/errors.ts';
import type { Repo } from '../lib/repo.ts';
import { writeFile } from '../lib/write-file.ts';
import { openInbox } from './inbox.ts';
import { runPaths } from './layout.ts';

export interface Material {
  name: string;
  mediaType: string;
  content: Buffer;
}

const MEDIA_TYPES: Record<string, string> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.pdf': 'application/pdf',
};

/** The API takes an image of at most 5 MB once it is in base64. Text goes into every brief. */
const mostBytes = (mediaType: string) => (mediaType === 'text/plain' ? 200_000 : 3_750_000);

const mediaTypeOf = (name: string) => MEDIA_TYPES[extname(name).toLowerCase()] ?? 'text/plain';

function requireSize(name: string, size: number): void {
  const most = mostBytes(mediaTypeOf(name));
  if (size > most)
    throw new UsageError(
      `${name} is ${size} bytes, and such an attachment may be at most ${most}.`,
      'Attach the part that matters.',
    );
}

/** Throws a `UsageError` for a file whose type or size a model can't take. */
export function asMaterial(name: string, content: Buffer): Material {
  const mediaType = mediaTypeOf(name);
  requireSize(name, content.length);
  if (mediaType === 'text/plain' && content.includes(0)) {
    throw new UsageError(`${name} is neither UTF-8 text, a PDF, nor a PNG, JPEG, GIF or WebP image.`);
  }
  return { name, mediaType, content };
}

export function readMaterial(path: string): Material {
  const file = statSync(path, { throwIfNoEntry: false });
  if (!file?.isFile()) throw new UsageError(`--attach: there is no file ${path}.`);
  requireSize(path, file.size);
  return asMaterial(basename(path), readFileSync(path));
}

/** Every later agent of the run gets these. */
export function attach(repo: Repo, id: string, material: Material[]): void {
  for (const { name, mediaType, content } of material) {
    const blob = hash('sha256', content);
    writeFile(join(runPaths(repo, id).blobs, blob), content);
    openInbox(repo, id).send({ type: 'attached', name, mediaType, blob });
  }
}
