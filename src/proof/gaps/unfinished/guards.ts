import type { Gap } from '../../../engine/evidence.ts';
import { addedLines, type ChangedFile } from '../../change/change.ts';
import { excerpt } from '../../findings.ts';
import { bare, branchesOf, squeeze, statementsOf, wordsIn } from '../../syntax/expressions.ts';
import { bodyOf } from '../../syntax/functions.ts';
import type { Node } from '../../syntax/tree.ts';
import { firstWord } from '../../syntax/words.ts';
import { titleOf } from './functions.ts';
import { parse } from './parsed.ts';

const isCreating = firstWord('add create insert register new post');
const isUpdating = firstWord('update edit rename set put patch change replace');
/** What holds for a new record must hold for an edited one. Other functions may well differ in what they refuse. */
const areCreateAndUpdate = (...names: string[]) => names.some(isCreating) && names.some(isUpdating);

/** The condition of an `if` that refuses to go on. */
export function refusalOf(statement: Node): Node | undefined {
  const { condition, taken, otherwise } = (statement.is('if') && branchesOf(statement)) || {};
  const last = statementsOf(taken).at(-1);
  return last && !otherwise && bare(last).is('return', 'throw') && !/^err != nil$/.test(condition?.text ?? '')
    ? condition
    : undefined;
}

/** The values that a condition asks about, such as `req.body.title`. */
export const subjectsOf = ({ text }: Node): string[] =>
  text
    .replaceAll('?.', '.')
    .replace(/\.length\b/g, '')
    .match(/(?<![\w$."'])[a-z_][\w$.]*(?![\w$.(])/g)
    ?.filter((name) => !/^(typeof|not|and|or|is|in|null|nil|undefined|true|false|instanceof)$/.test(name)) ?? [];

/** A new check of a value when it is created or updated, where the other of the two has the same older check and not the new one. */
export function guardsOnOnePath(file: ChangedFile): Gap[] {
  const added = addedLines(file);
  const guards = parse(file.path, file.after ?? '')
    .all('function')
    .filter(titleOf)
    .flatMap((owner) =>
      bodyOf(owner).flatMap((statement) => {
        const condition = refusalOf(statement);
        return condition ? { owner, statement, condition, isNew: added.has(statement.line) } : [];
      }),
    );
  const before = squeeze(file.before ?? '');
  const old = guards.filter(({ isNew }) => !isNew);
  return guards.flatMap(({ owner, statement, condition, isNew }): Gap | [] => {
    if (!isNew || before.includes(squeeze(condition.text))) return [];
    const subjects = subjectsOf(condition);
    const beside = old.filter(
      (other) =>
        other.owner === owner &&
        subjects.length > 0 &&
        subjects.every((name) => subjectsOf(other.condition).includes(name)),
    );
    const twin = old.find(
      (other) =>
        areCreateAndUpdate(titleOf(owner), titleOf(other.owner)) &&
        beside.some((own) => squeeze(own.statement.text) === squeeze(other.statement.text)) &&
        ![...added.keys()].some((line) => other.owner.line <= line && line <= other.owner.endLine) &&
        !wordsIn(other.owner.text).includes(titleOf(owner)),
    );
    if (!twin) return [];
    const evidence = `${excerpt(statement.text, 80)}\n\`${titleOf(twin.owner)}\` checks the same value as \`${titleOf(owner)}\` did, and lacks this new check.`;
    return { kind: 'unfinished', file: file.path, line: statement.line, evidence };
  });
}
