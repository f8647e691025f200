import { basename } from 'node:path';
import type { Gap } from '../../../engine/evidence.ts';
import { isTestPath } from '../../../lib/test-paths.ts';
import { tryGit } from '../../../workspace/git.ts';
import type { Repo } from '../../../lib/repo.ts';
import { type Change, type ChangedFile } from '../../change/change.ts';
import { wordsIn } from '../../syntax/expressions.ts';
import { enclosingFunction } from '../../syntax/functions.ts';
import { timesIn } from '../../syntax/words.ts';
import { isDocument, sourceHolding } from '../source.ts';
import { calledShare, isPickedAtRunTime } from './callers.ts';
import { type Declared, declaredIn } from './declared.ts';
import { ENTRY, hasDispatcher, isOffered } from './library.ts';
import { parse } from './parsed.ts';

const MOST_NAMES = 100;
const NOT_A_USE =
  /^\s*(\/\/|#(?!\[)|\*|\/\*|import\b|from \S+ import\b|use |(const|let) .* = require\(|(module\.)?exports\b)/;
const SETTINGS_FILE = /\.(json|ya?ml|toml|ini|properties)$|(^|\/)\.env\./;

/** Whether another file, or a list in their own, names all of these functions, as a table of routes or commands does. */
async function areRegistered(repo: Repo, change: Change, file: string, peers: string[]): Promise<boolean> {
  const texts = peers.length > 1 ? await sourceHolding(repo, change, peers.slice(0, 1)) : [];
  const lists = (text: string) =>
    parse(file, text)
      .all('list')
      .filter((list) => !enclosingFunction(list))
      .map((list) => list.text);
  return [...texts]
    .flatMap(([path, text]) => (path === file ? lists(text) : text))
    .some((text) => peers.every((peer) => wordsIn(text).includes(peer)));
}

interface Mention {
  file: string;
  line: number;
  text: string;
  words: string[];
}

async function mentionsOf(repo: Repo, { head }: Change, names: string[]): Promise<Mention[]> {
  const { stdout } = await tryGit(repo.root, ['grep', '-znwIF', '--no-color', '--no-column', '-f', '-', head.tree], {
    input: names.join('\n'),
  });
  return stdout
    .toString()
    .split('\n')
    .flatMap((found) => {
      const [path = '', line, text = ''] = found.split('\0');
      return line ? { file: path.slice(head.tree.length + 1), line: Number(line), text, words: wordsIn(text) } : [];
    });
}

/** Where nothing says who may call it, a function that answers a question may be the very thing that was asked for. */
async function oughtToBeCalled(
  repo: Repo,
  change: Change,
  { file, role, peers = [] }: Pick<Declared, 'file' | 'role' | 'peers'>,
): Promise<boolean> {
  if (role === 'helper' || role === 'state' || (role !== 'query' && hasDispatcher(change))) return true;
  const share = await calledShare(repo, change, file);
  return share === 1 || (role === 'command' && share >= 1 / 2) || areRegistered(repo, change, file, peers);
}

/** New functions and settings that tests name, and that nothing else does. */
export async function usedOnlyByTests(repo: Repo, change: Change, source: ChangedFile[]): Promise<Gap[]> {
  const settings = change.files.filter(
    ({ path, before }) =>
      before && SETTINGS_FILE.test(path) && /^(config|settings|defaults?)\./.test(basename(path)) && !isTestPath(path),
  );
  const declared = [...source, ...settings].flatMap(declaredIn).slice(0, MOST_NAMES);
  const mentions =
    declared.length > 0
      ? await mentionsOf(
          repo,
          change,
          declared.map(({ name }) => name),
        )
      : [];
  const gaps: Gap[] = [];
  for (const { file, line, name, role, isPrivate: isHidden, peers, isFree, isMember, isGoField, isOwn } of declared) {
    const all = mentions.filter(({ words }) => words.includes(name));
    const isTest = (at: Mention) =>
      isTestPath(at.file) || (at.file === file && at.file.endsWith('.rs') && at.line > line && isOwn(at.line));
    const uses = all.filter((at) => !isTest(at) && !(at.file === file && isOwn(at.line)) && !isDocument(at.file));
    const isValue = role === 'setting' || role === 'state';
    const onlySets = ({ text }: Mention) =>
      isValue &&
      new RegExp(
        `^\\s*[\\w.]+(\\.|\\[["'])${name.replaceAll('$', '\\$')}(["']\\])?( = |\\.(add|delete|discard|remove)\\()`,
      ).test(text);
    // In Go, only `x.Name` reads a field. In a function's own file, `store.name` is another's.
    const isNamesake = ({ text, file: path }: Mention) =>
      isGoField
        ? !text.includes(`.${name}`)
        : isFree &&
          path === file &&
          timesIn(text, name) === timesIn(text.replace(/\b(exports|this)\./g, ''), `.${name}`);
    if (
      !all.some(isTest) ||
      uses.some((at) => !(NOT_A_USE.test(at.text) || onlySets(at) || isNamesake(at)) || ENTRY.test(at.file))
    )
      continue;
    const offered = role === 'setting' || isHidden ? false : await isOffered(repo, change, file);
    if (isMember && !(await areRegistered(repo, change, file, peers ?? []))) continue;
    const isIdle = offered === undefined ? await oughtToBeCalled(repo, change, { file, role, peers }) : !offered;
    const evidence = isValue
      ? `Only tests read the new ${role === 'state' ? 'field' : 'setting'} \`${name}\`, so it changes nothing.`
      : `Only tests use \`${name}\`. Nothing in the project does, so it has no effect yet.`;
    if (isIdle && (isValue || !(await isPickedAtRunTime(repo, change, file, name))))
      gaps.push({ kind: 'test-only', file, line, evidence });
  }
  return gaps;
}
