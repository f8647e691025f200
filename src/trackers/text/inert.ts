/** `@user`, `@org/team`, and Bitbucket's `@{id}`. */
export const MENTION = /(?<![A-Za-z0-9])@(?:\{[^}\n]{0,100}\}|[\w./@-]*\w)/;

const KEYWORD =
  /(?<![a-z])(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?|reopen(?:s|ed|ing)?)/;
const REFERENCE =
  /[\w./-]{0,200}[#!]\d+|https?:\/\/\S{1,300}?\/(?:issues|work_items|pulls?|browse)\/[\w-]+|[a-z]\w{1,30}-\d+|(?<=\[)(?:issue|work_item):[\w./-]{0,200}\d/;
const CLOSING = new RegExp(
  `(${KEYWORD.source}[*_:]{0,5}\\s+)((?:(?:issues?|bug|ticket) +)?[*_<[]{0,5}(?:${REFERENCE.source})(?:\\S{0,300}[^\\s.,;:])?)`,
  'gi',
);

/** Jira acts on `#done` after a key, and the key may come from the `commit-message` setting. */
const SMART_COMMAND = /(?<!\S)#[a-z][\w-]*/gi;
const SKIP_CI = /\[((?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)\]/gi;

/** "Fixes #12" becomes "Fixes (#12)", which no service acts on. Code gets no exception, since GitLab makes none. */
export function withoutClosing(text: string): string {
  // A Jira key is in capitals, so "fix utf-8" stays as it is.
  const replaced = text.replace(CLOSING, (whole, keyword: string, reference: string) =>
    /^(?!gh-)[a-z]+\d*-\d+$/.test(reference) ? whole : `${keyword}(${reference})`,
  );
  return replaced === text ? text : withoutClosing(replaced);
}

/** Makes an agent's text safe for a title or a commit message: it closes no issue, mentions nobody and skips no CI. */
export function inertLine(text: string): string {
  return withoutClosing(text)
    .replace(new RegExp(MENTION, 'g'), '`$&`')
    .replace(SMART_COMMAND, '`$&`')
    .replace(SKIP_CI, '($1)');
}
