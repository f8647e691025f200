import type { Gap } from '../../../engine/evidence.ts';
import { listNames } from '../../../lib/format.ts';
import type { Repo } from '../../../lib/repo.ts';
import type { Change, ChangedFile } from '../../change/change.ts';
import { wordsIn } from '../../syntax/expressions.ts';
import { sourceHolding } from '../source.ts';

const ERROR_CLASS = /\bclass (\w+)(?: extends |\()(\w*(?:Error|Exception))\b/g;
const CATCHES = /(?<=\binstanceof )\w+|(?<=\bexcept |errorhandler\(|isinstance\(\w+, )[^:\n]+/g;

/** A new error type, where one file handles each of its older siblings by name, and not the new one or their parent. */
export async function unhandledErrors(repo: Repo, change: Change, source: ChangedFile[]): Promise<Gap[]> {
  const gaps: Gap[] = [];
  for (const { path, before = '', after = '' } of source) {
    const classes = [...after.matchAll(ERROR_CLASS)].map(({ 1: name = '', 2: parent, index }) => ({
      name,
      parent,
      index,
    }));
    const isOld = (name: string) => wordsIn(before).includes(name);
    for (const { name, parent, index } of classes.filter((own) => !isOld(own.name))) {
      const siblings = classes.flatMap((other) => (other.parent === parent && isOld(other.name) ? other.name : []));
      const texts = siblings.length > 1 ? await sourceHolding(repo, change, [name, ...siblings]) : [];
      const caught = [...texts].map(([file, text]) => ({ file, names: wordsIn(text.match(CATCHES)?.join() ?? '') }));
      const handler = caught.find(({ names }) => siblings.every((sibling) => names.includes(sibling)));
      const isHandled = caught.some(
        ({ names }) => names.includes(name) || (parent !== 'Exception' && names.includes(parent ?? '')),
      );
      if (!handler || isHandled) continue;
      const evidence = `${handler.file} handles ${listNames(siblings)}, and not the new \`${name}\`.`;
      gaps.push({ kind: 'unfinished', file: path, line: after.slice(0, index).split('\n').length, evidence });
    }
  }
  return gaps;
}
