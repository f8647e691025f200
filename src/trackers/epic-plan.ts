import { linesOf } from '../lib/markdown.ts';

/** `PROJ-10`, or `epic-5` for `&5` and `#5`. Undefined for what can't name a file. */
export function epicFileName(epic: string): string | undefined {
  const name = epic.replace(/^[&#]/, 'epic-');
  return /^[A-Za-z]\w*-\d+$/.test(name) ? name : undefined;
}

/** A document with one issue's section replaced, or else added at its end. */
export function withSection(document: string, issue: string, text: string): string {
  const heading = `## ${issue}`;
  const demoted = linesOf(text).map(({ line, inCode }) => (inCode ? line : line.replace(/^#{1,2} /, '### ')));
  const lines = linesOf(document.trimEnd());
  const start = lines.findIndex(({ line, inCode }) => !inCode && line.trim() === heading);
  const next = lines.findIndex(({ line, inCode }, index) => index > start && !inCode && line.startsWith('## '));
  const part = (from: number, to?: number) =>
    lines
      .slice(from, to)
      .map(({ line }) => line)
      .join('\n')
      .trim();
  const [before, after] = start === -1 ? [part(0), ''] : [part(0, start), next === -1 ? '' : part(next)];
  return [before, heading, demoted.join('\n').trim(), after].filter(Boolean).join('\n\n');
}
