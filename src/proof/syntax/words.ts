/** The words of the names in some code, in lower case: `cancelHTTPOrder` and `cancel_http_order` give the same three. */
export const wordsOfNames = (text: string): string[] =>
  (text.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+/gu) ?? []).map((word) => word.toLowerCase());

/** Tells whether some code holds one of these words, whole. */
export function anyWord(words: string): (text: string) => boolean {
  const wanted = new Set(words.split(/\s+/));
  return (text) => wordsOfNames(text).some((word) => wanted.has(word));
}

/** Tells whether a name starts with one of these words, whole: `can` is the first of `canShip`, and not of `cancel`. */
export function firstWord(words: string): (name: string) => boolean {
  const isWanted = anyWord(words);
  return (name) => isWanted(wordsOfNames(name)[0] ?? '');
}

export const timesIn = (text: string, part: string) => text.split(part).length - 1;
