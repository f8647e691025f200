import { CRITERIA, criteriaIn, withCriteria, withCriteriaHeading } from '../../artifacts/artifact.ts';
import type { Criterion } from '../../engine/evidence.ts';
import type { Run } from '../../engine/flow.ts';
import { splitFrontmatter } from '../../lib/markdown.ts';
import { describeAmendments } from '../shared/instructions.ts';
import { addNotes, amendCriteria } from '../shared/work.ts';
import { markCriteriaSeen } from './decisions.ts';
import { type Feature, isDue, isFromFirstRelease } from './feature.ts';
import { adoptCriteria, keepDocument } from './progress.ts';

// Keeps the criteria in the work and in the artifact that lists them alike, whichever of the two is changed.

const FILES = { impact: '00b-impact.md', requirements: '01-requirements.md', architecture: '02-architecture.md' };
type Watched = keyof typeof FILES;

const holderOf = ({ documents }: Feature): Watched => (documents.requirements ? 'requirements' : 'impact');

const watched = (feature: Feature): Watched[] =>
  [holderOf(feature), 'architecture' as const].filter(
    (name) => feature.documents[name] && !isFromFirstRelease(feature),
  );

/** The approved documents that the person may still edit at a later gate. */
export const watchedFiles = (feature: Feature): string[] => watched(feature).map((name) => FILES[name]);

/** Writes amended criteria into their artifact, and into the text of it that agents get. */
export async function writeCriteria(run: Run, feature: Feature): Promise<void> {
  const name = holderOf(feature);
  const text = feature.documents[name];
  const { criteria } = feature.work;
  if (!text || isFromFirstRelease(feature) || isDue(feature, 'pm')) return;
  if (describeAmendments(criteriaIn(text) ?? [], criteria).length === 0) return;
  keepDocument(feature, name, withCriteria(text, criteria));
  await run.step(run.next('criteria'), 'criteria', { name: FILES[name], criteria });
}

/** Without the rows of risks, whose last cell the engine fills in. */
const ownLines = (text: string) =>
  text.split('\n').flatMap((line) => (line.trim() && !/^\| R\d/.test(line) ? line.trim() : []));

/** Takes in the person's edits to documents that were approved earlier. Gives each as an instruction. */
export function takeLateEdits(feature: Feature, edits: Record<string, string>): string[] {
  return watched(feature).flatMap((name) => {
    const file = FILES[name];
    if (edits[file] === undefined) return [];
    const { body } = splitFrontmatter(edits[file]);
    const text = name === 'architecture' ? body : withCriteriaHeading(body);
    const [before, after] = [ownLines(feature.documents[name] ?? ''), ownLines(text)];
    const added = after.filter((line) => !before.includes(line)).map((line) => `\nnow: ${line}`);
    const removed = before.filter((line) => !after.includes(line)).map((line) => `\nno longer: ${line}`);
    if (added.length + removed.length === 0) return [];
    keepDocument(feature, name, text);
    const { work } = feature;
    const testsOf = ({ text }: Criterion) => work.criteria.find((each) => each.text === text)?.tests ?? [];
    const criteria = (criteriaIn(text) ?? work.criteria).map((each) => ({ ...each, tests: testsOf(each) }));
    if (name !== 'architecture') amendCriteria(work, criteria);
    return `I edited ${file}.${[...added, ...removed].join('')}`;
  });
}

/**
 * Takes the criteria from a document that the person edited at its own gate, so no later gate shows them as news.
 * Gives the document, with their section put back if it is gone: only an empty section removes them all.
 */
export function takeEditedCriteria(feature: Feature, edited: string): string {
  const { work } = feature;
  let text = isFromFirstRelease(feature) ? edited : withCriteriaHeading(edited);
  if (!criteriaIn(text) && work.criteria.length > 0 && !isFromFirstRelease(feature)) {
    text = withCriteria(text, work.criteria);
    addNotes(work, `Your edit had no "${CRITERIA}" section, so the criteria were kept. To drop one, remove its line.`);
  }
  adoptCriteria(feature, criteriaIn(text) ?? []);
  markCriteriaSeen(feature.decisions, work.criteria);
  return text;
}
