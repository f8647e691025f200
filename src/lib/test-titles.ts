/** How a name that someone gives is matched with a test's title, in the source and in a runner's results alike. */

/** `%j` and `%.2f`, `${name}` and `#{name}`, `{0}` and `{name}`, `$name` and `$row.name`. */
const PLACEHOLDER = /(?<![\d%])%[-+#]?[\d.]*[sdifjoOpcqvtxg#$]|[$#]\{(?:[^{}]|\{[^{}]*\})*\}|\{\w*\}|\$[a-z_#][\w.]*/gi;

/** Runners change case, punctuation and spaces, so only the words count. A space at either end is kept. */
const spaced = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, ' ');
export const wordsOf = (text: string): string => spaced(text).trim();

/** A test's title without the parameters that pytest and JUnit append. Surefire 2 puts them in braces. */
export const declaredTitle = (title: string): string => title.replace(/^(\w+)(\[.*\]|[({].*[)}](\[.*\])?)$/s, '$1');

/** The text around a title's placeholders. `$1` is one only beside `$0`, as it is more often a price. */
export const fixedParts = (title: string): string[] =>
  (/\$0(?![\d.])/.test(title) ? title.replace(/\$\d/g, '{}') : title).split(PLACEHOLDER);

/** Whether some values for the placeholders of `template` give `title`. */
function fillsIn(template: string, title: string): boolean {
  const [first = '', ...parts] = fixedParts(` ${template} `).map(spaced);
  const last = parts.pop();
  const text = spaced(` ${title} `);
  if (last === undefined || !text.startsWith(first)) return false;
  // A value may have no words, and then the spaces on its two sides are one.
  const after = (part: string, at: number) => at + part.trimEnd().length;
  let at = after(first, 0);
  for (const part of parts) {
    const found = text.indexOf(part, at);
    if (found < 0) return false;
    at = after(part, found);
  }
  return text.slice(at).endsWith(last);
}

/** Either may be the title as it is written, with placeholders, and the other the title as it ran. */
function isSameTitle(title: string, name: string): boolean {
  const words = wordsOf(title);
  return (words !== '' && words === wordsOf(name)) || fillsIn(name, title) || fillsIn(title, name);
}

/** Whether `name` stands for the last of `titles`, alone or after some of the suites that come before it. */
export function namesTest(name: string, titles: string[], file: string): boolean {
  if (titles.at(-1) === name) return true;
  const wanted = wordsOf(name);
  return [titles, titles.map(declaredTitle)].some((parts) => {
    if (parts.some((_, first) => isSameTitle(parts.slice(first).join(' '), name))) return true;
    // Python and Java name a test by its module or class too.
    const whole = wordsOf(parts.join(' '));
    const module = wanted.endsWith(` ${whole}`) && wanted.slice(0, -whole.length - 1);
    return Boolean(module) && ` ${wordsOf(file.replace(/\.\w+$/, ''))}`.endsWith(` ${module}`);
  });
}
