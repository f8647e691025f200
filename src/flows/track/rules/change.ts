import { structuredPatch } from 'diff';

/** The lines that differ between two texts, with a little around them. */
export function describeChange(before: string, after: string): string {
  return structuredPatch('', '', before, after, '', '', { context: 2 })
    .hunks.flatMap(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines])
    .join('\n');
}
