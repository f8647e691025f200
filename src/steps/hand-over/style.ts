const CONVENTIONAL = /^[a-z]+(\([^)]*\))?!?: /;
const TYPES: Record<string, string> = { bug: 'fix', refactor: 'refactor', docs: 'docs', chore: 'chore' };

const lowered = (text: string) => text.replace(/^\p{Lu}(?=\p{Ll})/u, (letter) => letter.toLowerCase());
const raised = (text: string) => text.replace(/^\p{Ll}(?=\p{Ll}*\s)/u, (letter) => letter.toUpperCase());

/**
 * A subject in the style of most of a repo's recent ones, followed by other forms that a `commit-msg` hook may want.
 * `issue` is a key such as PROJ-12.
 */
export function subjectsFor(summary: string, recent: string[], kind = 'feature', issue = ''): string[] {
  const most = (pattern: RegExp, subjects = recent) =>
    subjects.filter((each) => pattern.test(each)).length * 2 > subjects.length;
  const words = summary.replace(CONVENTIONAL, '').replace(/\.$/, '');
  const type = CONVENTIONAL.exec(summary)?.[0] ?? `${TYPES[kind] ?? 'feat'}: `;
  const key = /^[A-Z]/.test(issue) ? issue : '';
  const prefixes: [RegExp, string][] = [
    [CONVENTIONAL, type],
    [/^\[[A-Z]\w*-\d+\] /, key && `[${key}] `],
    [/^[A-Z]\w*-\d+: /, key && `${key}: `],
    [/^[A-Z]\w*-\d+ /, key && `${key} `],
  ];
  const [pattern = /^/, prefix = ''] = prefixes.find(([each]) => most(each)) ?? [];
  const isLower = most(
    /^\p{Ll}/u,
    recent.map((each) => each.replace(pattern, '')),
  );
  const styled = `${prefix}${isLower ? lowered(words) : raised(words)}${most(/\.$/) ? '.' : ''}`;
  return [...new Set([styled, type + lowered(words), raised(words), ...(key ? [`${key}: ${raised(words)}`] : [])])];
}

/** Breaks a paragraph or a list item into lines of 72 characters. */
export function wrapForGit(line: string): string {
  const indent = line.startsWith('- ') ? '  ' : '';
  return line.replace(/(?=.{71,})(.{1,70}|\S+) /g, `$1\n${indent}`);
}
