import type { Gap } from '../../engine/evidence.ts';
import type { Repo } from '../../lib/repo.ts';
import { isTestPath } from '../../lib/test-paths.ts';
import { addedLines, type Change, type ChangedFile } from '../change/change.ts';
import { filesHolding, readFiles } from '../change/trees.ts';
import { wordsIn } from '../syntax/expressions.ts';
import { bodyOf, nameOf, parametersOf } from '../syntax/functions.ts';
import { languageOf } from '../syntax/languages.ts';
import { parse } from '../syntax/tree.ts';
import { isCalledUnnamed } from './test-only.ts';

const HAS_DEFAULT = /default_parameter|assignment_pattern|object_pattern/;
const FLAG =
  /\.(?:add_argument|option)\((?:["']-\w["'], )?["'](?:-\w, )?--(?!no-|help|version)([a-z][\w-]+)(?!.*\bdest=).*\);?$/;

/** A new option of a function, or a new parameter of an old one, that its body never reads. */
function unreadParameters(file: ChangedFile): Gap[] {
  const old = new Set(wordsIn(file.before ?? ''));
  const functions = parse(file.path, file.after ?? '').all('function');
  return functions.flatMap((node) => {
    const [list, owner] = [node.field('parameters'), nameOf(node)];
    const read = new Set(wordsIn(node.field('body')?.text ?? ''));
    const isAbstract = bodyOf(node).every(({ text }) => /^(pass|raise|throw)\b|^\.\.\./.test(text));
    if (!list || !owner || isAbstract || isCalledUnnamed(node) || read.has('arguments') || read.has('locals'))
      return [];
    return list.all('name').flatMap(({ text: name, line, parent }): Gap | [] => {
      const isValue = parent?.field('value', 'right')?.text === name && parent.parts[0]?.text !== name;
      const isOption = HAS_DEFAULT.test(parent?.kind ?? '') || old.has(owner);
      const isNew = addedLines(file).has(line) && !old.has(name) && parametersOf(node).includes(name);
      // In `{ password, ...rest }`, naming a field is how it is left out.
      const isLeftOut = parent?.kind === 'object_pattern' && parent.parts.some(({ kind }) => kind === 'rest_pattern');
      if (isValue || isLeftOut || !isOption || !isNew || read.has(name) || /^(_|[A-Z]|(kw)?args$|ctx$)/.test(name))
        return [];
      const evidence = `\`${owner}\` never reads its new parameter \`${name}\`, so passing it changes nothing.`;
      return { kind: 'test-only', file: file.path, line, evidence };
    });
  });
}

/** A new command-line flag whose value no code reads. */
async function unreadFlags(repo: Repo, { head }: Change, file: ChangedFile): Promise<Gap[]> {
  const gaps: Gap[] = [];
  for (const [line, text] of addedLines(file)) {
    const flag = FLAG.exec(text)?.[1];
    const hasOwnName = /^\s*@.*--[\w/-]+["'],(?: ["']-\w["'],)? ["']\w+["']/.test(text);
    if (!flag || hasOwnName || /\bvars\(|__dict__/.test(file.after ?? '')) continue;
    const names = [flag.replaceAll('-', '_'), flag.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase())];
    const holders = (await filesHolding(repo, head, names)).filter((path) => languageOf(path) && !isTestPath(path));
    const source = [...(await readFiles(repo, head, holders)).values()].join('\n').replace(text, '');
    if (wordsIn(source).some((word) => names.includes(word))) continue;
    const evidence = `No code reads the new flag \`--${flag}\`, so passing it changes nothing.`;
    gaps.push({ kind: 'test-only', file: file.path, line, evidence });
  }
  return gaps;
}

/** New parameters and flags that are accepted and then ignored. */
export async function unreadOptions(repo: Repo, change: Change, source: ChangedFile[]): Promise<Gap[]> {
  const gaps: Gap[] = [];
  for (const file of source) gaps.push(...unreadParameters(file), ...(await unreadFlags(repo, change, file)));
  return gaps;
}
