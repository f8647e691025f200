import { oneLine } from '../../lib/format.ts';
import { cellsOf, linesOf } from '../../lib/markdown.ts';

/** The lines of an artifact's summary that only guide a person through its gate. */
const FOR_THE_GATE = /^\*\*(Decision|Needs your attention|Open|Next):\*\*/;

/** The last column of a table of risks, while no gate has filled it. */
const FOR_THE_GATE_IN_TABLES = / \*\(filled by gate\)\* (?=\|$)/gm;
const EMPTY = /^(None\.|\|.*\n\|[-| ]+|)$/;

/** An artifact's sections, as lines that start with their heading. */
function sectionsOf(text: string): string[][] {
  const found: string[][] = [[]];
  for (const { line, inCode } of linesOf(text)) {
    if (!inCode && line.startsWith('## ')) found.push([]);
    found.at(-1)?.push(line);
  }
  return found;
}

/**
 * An artifact for a brief, without its empty sections, the sections that `keeps` refuses, and the list items that
 * the ledger in the same brief repeats.
 */
export function briefText(text: string, ledger: string, keeps: (title: string) => boolean): string {
  const isInLedger = (line: string) => {
    const words = /^- (?:[A-Z\d]+(?::| —) )?(.+?)(?: — .*)?$/.exec(line)?.[1];
    return words !== undefined && ledger.includes(`: ${oneLine(words)}`);
  };
  const isSettledRisk = (line: string) => line.startsWith('| R') && ledger.includes(`: ${cellsOf(line)[1]}`);
  return sectionsOf(text)
    .flatMap(([heading = '', ...lines]) => {
      if (!heading.startsWith('## ')) return [heading, ...lines].join('\n').trim() || [];
      const title = heading.slice('## '.length).trim();
      const repeatsLedger = ['Constraints', 'Decisions', 'Open Questions'].includes(title);
      const kept = lines.filter(
        (line) => !FOR_THE_GATE.test(line) && !(repeatsLedger && isInLedger(line)) && !isSettledRisk(line),
      );
      const body = kept.join('\n').replace(FOR_THE_GATE_IN_TABLES, '').trim();
      return keeps(title) && !EMPTY.test(body) ? `${heading}\n${body}` : [];
    })
    .join('\n\n');
}
