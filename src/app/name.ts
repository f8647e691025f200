import anyAscii from 'any-ascii';
import { slugOf } from '../lib/slug.ts';

/** A name for a run or a record, from words in any script. Each Chinese character is a word of its own. */
export function nameFrom(text: string): string {
  const spaced = text
    .slice(0, 500)
    .replace(/\p{Script=Han}/gu, ' $& ')
    .replace(/\p{Script=Katakana}[\p{Script=Katakana}ー]*/gu, ' $& ');
  return slugOf(spaced.replace(/[\p{L}\p{M}\p{N}]+/gu, anyAscii));
}
