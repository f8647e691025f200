import type { Tracker } from '../types.ts';
import { parseDocument } from './document.ts';

export interface Draft {
  text: string;
  /** Kept whole, after the text. */
  footer: string;
  /** Where to find all of the text. */
  whole: string;
}

/** At the end of a line where one is near, and never inside a character. */
function cutAt(text: string, length: number): string {
  const lineEnd = text.lastIndexOf('\n', length);
  return text.slice(0, lineEnd > length * 0.9 ? lineEnd : length).replace(/[\ud800-\udbff]$/, '');
}

/** The body for a service, within its limit. Each part is parsed alone, so no open fence can swallow the footer. */
export function fitBody({ render, limit }: Pick<Tracker, 'render' | 'limit'>, { text, footer, whole }: Draft): string {
  const cutNote = `*Cut here to fit. The whole text is in* \`${whole}\`.`;
  for (let length = Math.min(text.length, limit); ; ) {
    const parts = length < text.length ? [cutAt(text, length), cutNote] : [text];
    const body = render([...parts, footer].flatMap(parseDocument));
    if (body.length <= limit || length === 0) return body;
    length = Math.floor(length * 0.98 * (limit / body.length));
  }
}
