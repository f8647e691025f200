import { bullets, linesOf, sectionLines, table, tableIn } from '../lib/markdown.ts';

const PATTERNS = 'Recurring Patterns';
const LOG = 'Feature Log';
const MOST_PATTERNS = 10;

/** How many features must show a pattern before it is worth a proposal. */
export const FEATURES_FOR_A_PATTERN = 3;

/** Adds text at the end of a section, which is made where it is missing. The rest of the file stays as it is. */
function appendTo(file: string, title: string, addition: (present: string[]) => string): string {
  const lines = linesOf(file).map(({ line }) => line);
  const present = sectionLines(file, title);
  if (!present) return `${file.trimEnd()}\n\n## ${title}\n\n${addition([]).trim()}\n`.trimStart();
  const start = lines.findIndex((line) => /^\s*#/.test(line) && line.toLowerCase().includes(title.toLowerCase())) + 1;
  const end = start + present.findLastIndex((line) => line.trim()) + 1;
  return [...lines.slice(0, end), ...addition(present).split('\n'), ...lines.slice(end)].join(
    file.includes('\r\n') ? '\r\n' : '\n',
  );
}

export const recurringPatterns = (file: string): string | undefined => sectionLines(file, PATTERNS)?.join('\n').trim();

export function loggedFeatures(file: string): string[] {
  return [...new Set(sectionLines(file, LOG)?.flatMap((line) => /^###\s+(\S+)/.exec(line)?.[1] ?? []))];
}

export function logFeature(file: string, folder: string, date: string, lessons: string[]): string {
  const entry = `\n### ${folder} — ${date}\n\n${bullets(lessons) || 'Nothing to do differently.'}`;
  return file.replaceAll('\r', '').includes(entry)
    ? file
    : appendTo(file || `# Lessons\n\n## ${PATTERNS}\n`, LOG, () => entry);
}

/** Patterns go into every brief, so the table never grows past ten rows. */
export function addPatterns(file: string, patterns: { pattern: string; features: string[] }[]): string {
  const rows = tableIn(file, PATTERNS) ?? [];
  const fresh = patterns
    .filter(({ pattern }) => !rows.some((cells) => cells.includes(pattern)))
    .slice(0, Math.max(0, MOST_PATTERNS - rows.length));
  if (fresh.length === 0) return file;
  const whole = table(
    ['Pattern', 'Seen in'],
    fresh.map(({ pattern, features }) => [pattern, features.join(', ')]),
  );
  return appendTo(file, PATTERNS, (present) =>
    present.some((line) => line.includes('|')) ? whole.split('\n').slice(2).join('\n') : `\n${whole}`,
  );
}
