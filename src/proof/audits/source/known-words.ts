const REMARKS = /^\s*(\/\/|#(?![[!])|\*|\/\*).*/gm;
const DOCSTRING = /^\s*r?"""[^]*?"""/gm;
const RUST_TESTS = /^#\[cfg\(test\)\]\s*mod \w+ \{[^]*?^\}/gm;
const WORD = /[\w$]+(\.\d+)?/g;

/** Tells whether some source holds a word or a literal, outside its comments and inline tests. */
export function knownWords(sources: string[]): (text: string) => boolean {
  const whole = sources
    .map((text) => text.replace(RUST_TESTS, '').replace(DOCSTRING, '').replace(REMARKS, ''))
    .join('\n');
  const words = new Set<string>();
  for (const [word] of whole.matchAll(WORD)) {
    words.add(/^\d/.test(word) ? word.replaceAll('_', '') : word);
    if (/^0x[\da-f]+$/i.test(word)) words.add(String(Number(word)));
  }
  const searched = new Map<string, boolean>();
  return (text) => {
    if (/^[\w$]+(\.\d+)?$/.test(text)) return words.has(text);
    if (!searched.has(text)) searched.set(text, whole.includes(text));
    return searched.get(text) === true;
  };
}
