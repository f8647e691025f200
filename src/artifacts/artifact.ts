import type { Criterion } from '../engine/evidence.ts';
import { type Disposition, DISPOSITIONS, isSerious, placeOf, type Row } from '../engine/rows.ts';
import { oneLine } from '../lib/format.ts';
import { bullets, bulletsIn, cellsOf, frontmatter, sections, table, withSection } from '../lib/markdown.ts';

const UNSET = '*(filled by gate)*';

export interface ArtifactParts {
  /** The frontmatter, led by `phase`. */
  head: Record<string, unknown>;
  what: string;
  decision: string;
  rows?: Row[];
  questions?: { id: string }[];
  next?: string;
  body: Record<string, string | undefined>;
}

/** An artifact in KAIROS's layout: frontmatter, a five-line summary, then its sections. */
export function renderArtifact({ head, what, decision, rows = [], questions = [], next, body }: ArtifactParts): string {
  const ids = (entries: { id: string }[]) =>
    entries
      .slice(0, 3)
      .map(({ id }) => id)
      .join(', ') || 'none';
  const summary = {
    What: what,
    Decision: decision,
    'Needs your attention': ids(rows.filter(isSerious)),
    Open: ids(questions),
    Next: next ?? AWAITS_PERSON,
  };
  const lines = Object.entries(summary).map(([label, text]) => `**${label}:** ${oneLine(text)}`);
  return frontmatter(head) + sections({ Summary: lines.join('  \n'), ...body });
}

export function rowTable(rows: Row[]): string {
  const located = rows.some(({ file }) => file);
  return table(
    ['ID', ...(located ? ['File:Line'] : []), 'Description', 'Impact', 'Mitigation/Fix', 'Disposition'],
    rows.map((row) => [row.id, ...(located ? [placeOf(row)] : []), row.description, row.impact, row.fix, UNSET]),
  );
}

export const questionList = (questions: { id: string; text: string }[]): string =>
  bullets(questions.map(({ id, text }) => `${id} — ${text}`));

export function fillDispositions(text: string, chosen: Record<string, Disposition>): string {
  return text.replace(/^.*\*\(filled by gate\)\*.*$/gm, (line) => {
    const disposition = chosen[cellsOf(line)[0] ?? ''];
    return disposition ? line.replace(UNSET, DISPOSITIONS[disposition]) : line;
  });
}

/** The dispositions that a person typed into an artifact's tables. */
export function dispositionsIn(text: string, rows: Row[]): Record<string, Disposition> {
  const typed = new Map(
    text
      .split('\n')
      .map(cellsOf)
      .map((cells) => [
        cells[0],
        cells
          .at(-1)
          ?.toLowerCase()
          .replace(/^[^a-z]+/, ''),
      ]),
  );
  return Object.fromEntries(
    rows.flatMap(({ id, options }) => {
      const option = options.find((name) => typed.get(id)?.startsWith(name));
      return option ? [[id, option]] : [];
    }),
  );
}

const AWAITS_PERSON = 'your decision';

/** For a reader after the gate, to whom it is out of date. */
export const withoutPendingDecision = (text: string): string => text.replace(`**Next:** ${AWAITS_PERSON}`, '');

export const CRITERIA = 'Success Criteria';

export function numberCriteria(criteria: Pick<Criterion, 'text' | 'kind'>[]): Criterion[] {
  return criteria.map(({ text, kind }, index) => ({ id: `AC-${index + 1}`, text, kind, tests: [] }));
}

export const describeCriterion = ({ id, text, kind }: Criterion): string =>
  `${id} — ${text}${kind === 'new' ? '' : ` (${kind})`}`;

export const criteriaSection = (criteria: Criterion[]) => ({ [CRITERIA]: bullets(criteria.map(describeCriterion)) });

export const withCriteria = (text: string, criteria: Criterion[]): string =>
  withSection(text, CRITERIA, bullets(criteria.map(describeCriterion)));

/** Puts back the criteria's heading, where a person has removed or renamed it and left them. */
export const withCriteriaHeading = (text: string): string =>
  criteriaIn(text) ? text : text.replace(/^(?=(?:[-*+] .*\n)*[-*+] +(\[.\] *)?\**AC-?\s?\d)/im, `## ${CRITERIA}\n\n`);

/** The criteria of an artifact that a person edited. One typed without an id, or with a taken one, gets the next. */
export function criteriaIn(text: string): Criterion[] | undefined {
  const items = bulletsIn(text, CRITERIA)?.map(
    (item) => /^(?:\[.\]\s*)?(?:\**AC-?\s?(\d+)\**\s*[—–:.-]*\**\s*)?(.*?)(?:\s?\((kept|manual)\))?$/i.exec(item) ?? [],
  );
  let highest = Math.max(0, ...(items ?? []).map(([, number]) => Number(number ?? 0)));
  return items?.map(([, number, words = '', kind = 'new'], index) => ({
    id: `AC-${number && items.findIndex((other) => other[1] === number) === index ? number : ++highest}`,
    text: words,
    kind: kind.toLowerCase() as Criterion['kind'],
    tests: [],
  }));
}
