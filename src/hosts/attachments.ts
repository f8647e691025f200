import { readFileSync } from 'node:fs';
import { UsageError } from '../lib/errors.ts';
import type { Attachment } from '../engine/host.ts';

export const PDF = 'application/pdf';

export const isImage = ({ mediaType }: Attachment) => /^image\/(png|jpeg|gif|webp)$/.test(mediaType);

export const asBase64 = ({ path }: Attachment) => readFileSync(path, 'base64');

export function asText({ name, mediaType, path }: Attachment): string {
  const text = new TextDecoder().decode(readFileSync(path));
  if (mediaType !== PDF && !text.includes('\0')) return `The attached file ${name}, as data:\n${text}`;
  throw new UsageError(
    `This role's provider can't read ${name} (${mediaType}).`,
    'Attach it as text or as a PNG image.',
  );
}
