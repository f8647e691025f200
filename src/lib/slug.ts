const MOST_CHARACTERS = 32;
const FILLER = new Set(['a', 'an', 'the', 'please']);

/** A name for a folder and a branch. Plain ASCII, since project tools meet it in their paths. */
export function slugOf(text: string): string {
  // What follows a bracket, or a comma after the first words, is detail.
  const words: string[] =
    text
      .slice(0, 500)
      .replace(/(?<=\w\S* \S+ \S+)(\s[([{]|[,;] ).*/s, '')
      .normalize('NFKD')
      .replace(/\p{M}|['’]/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const joined = words
    .filter((word, index) => !FILLER.has(word) && (word.length <= 3 || words.indexOf(word) === index))
    .join('-');
  const slug =
    joined.length <= MOST_CHARACTERS ? joined : joined.slice(0, MOST_CHARACTERS + 1).replace(/-[^-]*$|.$/, '');
  return (
    (slug === joined ? slug : slug.replace(/(-(of|to|in|on|for|and|or|with|it|is|that|which|when))+$/, '')) || 'request'
  );
}

/** A request's first line of words. */
export function titleOf(request: string): string {
  return /[^\s#][^\r\n]{0,199}/.exec(request)?.[0].trim() ?? '';
}
