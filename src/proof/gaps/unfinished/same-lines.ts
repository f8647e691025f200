import type { Gap } from '../../../engine/evidence.ts';
import { groupBy } from '../../../lib/group-by.ts';
import type { Repo } from '../../../lib/repo.ts';
import { addedLines, type Change, type ChangedFile, removedLines } from '../../change/change.ts';
import { excerpt } from '../../findings.ts';
import { wordsIn } from '../../syntax/expressions.ts';
import { languageOf, withoutEndComment } from '../../syntax/languages.ts';
import { sourceHolding } from '../source.ts';

const MOST_EDITS = 20;
const MOST_LINES = 200;
/** Shorter lines are the same by chance. */
const SHORTEST = 20;
/** The same condition often guards quite different things. */
const NO_STEP =
  /^(import|from|export \{|module\.exports|\/\/|#|\*|(export )?(async )?(def|function|func|fn) )|\brequire\(|\b(el)?if\b/;

/** A line without the object that it starts with, which differs from place to place. */
const shapeOf = (line: string) => line.trim().replace(/^\w+(?=\.\w+\()/, '');

/** What was put into a line, where nothing was taken out. */
function insertionIn(old: string, now: string): string | undefined {
  let same = 0;
  while (same < old.length && old[same] === now[same]) same++;
  const rest = old.slice(same);
  return now.length > old.length && now.endsWith(rest) ? now.slice(same, now.length - rest.length) : undefined;
}

/** The old lines of a file that gained a name which the file did not have. */
function editsIn(file: ChangedFile) {
  const [removed, added] = [[...removedLines(file).values()], [...addedLines(file)]];
  if (removed.length > MOST_LINES || added.length > MOST_LINES) return [];
  const known = new Set(wordsIn(file.before ?? ''));
  const language = languageOf(file.path);
  return removed.flatMap((text) => {
    const old = text.trim();
    if (shapeOf(old).length < SHORTEST || NO_STEP.test(old) || !old.includes('(')) return [];
    return added.flatMap(([line, now]) => {
      const name = wordsIn(insertionIn(old, withoutEndComment(now, language).trim()) ?? '').findLast(
        (word) => !known.has(word) && wordsIn(now).includes(word),
      );
      return name ? { file: file.path, line, old, now, name } : [];
    });
  });
}

/** A line that gained something new, where the same line elsewhere did not. */
export async function sameLinesLeft(repo: Repo, change: Change, source: ChangedFile[]): Promise<Gap[]> {
  const edits = source.flatMap(editsIn).slice(0, MOST_EDITS);
  const texts = await sourceHolding(
    repo,
    change,
    edits.map(({ old }) => shapeOf(old)),
  );
  const lines = [...texts].flatMap(([path, text]) =>
    text.split('\n').map((own, index) => ({ shape: shapeOf(own), place: `${path}:${index + 1}` })),
  );
  const byShape = groupBy(lines, ({ shape }) => shape);
  const reported = new Set<string>();
  return edits.flatMap(({ file, line, old, now, name }): Gap | [] => {
    const left = byShape.get(shapeOf(old)) ?? [];
    // A line that stands in many places is an idiom, and an edit of one is about that place.
    const edited = edits.filter((other) => shapeOf(other.old) === shapeOf(old));
    const place = left[0]?.place;
    if (!place || left.length > edited.length || reported.has(place)) return [];
    reported.add(place);
    const evidence = `${excerpt(now, 80)}\n${place} has the same line, without \`${name}\`.`;
    return { kind: 'unfinished', file, line, evidence };
  });
}
